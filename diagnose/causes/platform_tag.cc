// platform-tag: a checked package needs more of the system than its tag promises.
#include "core/abi/library_name.h"
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> PlatformTagRule(const Facts& facts) {
  if (!facts.exceeded_promise) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.exceeded_promise.basis);
  conclusion.evidence = {*facts.exceeded_promise};
  const bool is_library = NamedLikeSharedLibrary(facts.exceeded_promise->needed);
  conclusion.advice = {is_library ? Advice::kVendorLibrary : Advice::kBuildOnOlderSystem};
  return conclusion;
}

}  // namespace symdb
