// duplicate-library: two copies of a library are loaded, and they cannot share a process.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> DuplicateLibraryRule(const Facts& facts) {
  if (!FailedBy(facts, FailedStart::Reason::kSecondCopy)) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.start.basis);
  conclusion.trials.choice = Trials::Builds::kAny;
  if (facts.lighter_package) conclusion.advice.emplace_back(*facts.lighter_package);
  if (facts.mixed_origins) conclusion.evidence.emplace_back(*facts.mixed_origins);
  if (facts.hosts_release) conclusion.advice.emplace_back(*facts.hosts_release);
  conclusion.advice.emplace_back(Advice::kKeepOneCopy);
  return conclusion;
}

}  // namespace symdb
