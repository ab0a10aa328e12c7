// never-defined: a module lacks the function that Python calls, or nobody has a symbol that is
// named like the consumer's own.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> NeverDefinedRule(const Facts& facts) {
  if (FailedBy(facts, FailedStart::Reason::kNoEntryPoint)) {
    Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.start.basis);
    conclusion.advice = {Advice::kDefineEntryPoint};
    return conclusion;
  }
  if (facts.symbol() == nullptr || facts.provider || !facts.exporters.builds.empty() ||
      !facts.looks_like_own.Get().Is(true))
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kOwnName, facts.looks_like_own.Get().basis);
  if (facts.has_index) conclusion.evidence.emplace_back(NotIndexed{true});
  conclusion.evidence.emplace_back(NotInScope{facts.libraries_in_scope});
  conclusion.advice = {Advice::kReportToMaintainers};
  conclusion.trials.providers = facts.linked_packages;
  return conclusion;
}

}  // namespace symdb
