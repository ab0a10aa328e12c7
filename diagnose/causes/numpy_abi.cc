// numpy-abi: a module is built for NumPy 1.x and NumPy 2 is installed, or for a later NumPy than
// is.
#include "judge/abi/numpy.h"

#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> NumpyAbiRule(const Facts& facts) {
  if (!facts.start || !facts.start->IsOfNumpy()) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.start.basis);
  if (facts.range_breach) conclusion.evidence.emplace_back(facts.range_breach->requirement);
  conclusion.trials.builds = facts.exporters.builds;
  const PackageRef numpy =
      facts.provider->package.value_or(PackageRef{.name = std::string(kNumpy)});
  if (FailedBy(facts, FailedStart::Reason::kNumpyTooNew)) {
    conclusion.advice = {Within(numpy, std::string(kBeforeNumpy2)),
                         SuggestNewest(facts).value_or(Advice::kGetNumpy2Build)};
  } else if (facts.range_breach) {
    conclusion.advice = {Within(numpy, facts.range_breach->versions)};
  } else if (!facts.start->wanted.empty()) {
    conclusion.advice = {Within(numpy, ">=" + facts.start->wanted)};
  } else {
    conclusion.advice = {Advice::kGetLaterProvider};
  }
  return conclusion;
}

}  // namespace symdb
