// stale-venv, python-home, unreadable and absent-requirement: each is a flaw that the files show.
#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

std::optional<Conclusion> IfFlawIs(const Facts& facts, Flaw::Kind kind) {
  return facts.flaw && facts.flaw->kind == kind ? std::optional(ConcludeFlaw(facts)) : std::nullopt;
}

}  // namespace

Conclusion ConcludeFlaw(const Facts& facts) {
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.flaw.basis);
  conclusion.evidence = {*facts.flaw};
  conclusion.advice = facts.remedies_of_flaw;
  conclusion.trials = {};
  return conclusion;
}

std::optional<Conclusion> StaleVenvRule(const Facts& facts) {
  return IfFlawIs(facts, Flaw::Kind::kPythonChanged);
}

std::optional<Conclusion> PythonHomeRule(const Facts& facts) {
  return IfFlawIs(facts, Flaw::Kind::kPythonHome);
}

std::optional<Conclusion> UnreadableRule(const Facts& facts) {
  return IfFlawIs(facts, Flaw::Kind::kUnreadable);
}

std::optional<Conclusion> AbsentRequirementRule(const Facts& facts) {
  return IfFlawIs(facts, Flaw::Kind::kAbsentRequirement);
}

}  // namespace symdb
