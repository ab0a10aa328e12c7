// platform-tag: a checked package needs more of the system than its tag promises.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> PlatformTagRule(const Facts& facts) {
  if (!facts.exceeded_promise) return std::nullopt;
  Conclusion conclusion = Conclude(facts, weight::kCertain, facts.exceeded_promise.basis);
  conclusion.evidence = {*facts.exceeded_promise};
  conclusion.advice = {Advice::kBuildOnOlderSystem};
  return conclusion;
}

}  // namespace symdb
