// dual-abi: the provider has the same function for libstdc++'s other std::string.
#include <algorithm>
#include "core/abi/demangle.h"

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

Conclusion TwinInProvider(const Facts& facts) {
  const bool exactly = std::ranges::all_of(
      facts.nearest->comparison.differences,
      [](Difference one) { return one == Difference::kStringAbi || one == Difference::kAbiTag; });
  Conclusion conclusion = exactly
                              ? Conclude(facts, Ground::kCertain, facts.nearest.basis)
                              : Conclude(facts, Ground::kOtherStringAbiAndMore, Basis::kInferred);
  conclusion.evidence = {*facts.nearest};
  if (!exactly) AddHistory(facts, conclusion);
  conclusion.advice = {Advice::kRebuildForStringAbi};
  conclusion.advice_place = Conclusion::Place::kLast;
  return conclusion;
}

// The provider's exports are not known, and the symbol has a string in it.
std::optional<Conclusion> SuspectedTwin(const Facts& facts) {
  const std::string_view name = facts.symbol()->name;
  const bool old = MentionsOldString(name);
  if (!facts.habits().has_two_string_abis || (!old && !Contains(name, "cxx11")))
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, old ? Ground::kOldString : Ground::kNewString);
  conclusion.provider = {.package = facts.provider->package};
  const auto twin = std::ranges::find_if(facts.relatives, [](const RelatedName& one) {
    return one.comparison.Only(Difference::kStringAbi);
  });
  if (twin != facts.relatives.end()) {
    if (!facts.history) conclusion.ground = Ground::kOnlyTwinIsIndexed;
    if (!old && !facts.history->absent_before.empty())
      conclusion.ground = Ground::kEarlierBuildsHaveTwin;
    if (facts.names_string_abi) conclusion.ground = Ground::kListedBuildsHaveTwin;
    if (facts.built_by_user && !facts.names_string_abi)
      conclusion.ground = Ground::kOwnBuildWithTwin;
    conclusion.evidence.emplace_back(*twin);
  }
  if (facts.listed_twin) {
    const Ground listed = facts.listed_twin->same_source ? Ground::kListedBuildsHaveTwin
                                                         : Ground::kListedVersionHasTwin;
    conclusion.ground = std::min(conclusion.ground, listed);
    conclusion.provider.package = facts.listed_twin->package;
    conclusion.evidence.emplace_back(ListedPackage{facts.listed_twin->package});
  }
  conclusion.evidence.emplace_back(OpenQuestion{OpenQuestion::Topic::kStringAbi});
  if (facts.names_string_abi) conclusion.advice = {Advice::kGetWheelForOtherStringAbi};
  const bool can_be_named = facts.consumer_is_known && !facts.built_by_user && !facts.in_conda;
  conclusion.advice.emplace_back(can_be_named ? Advice::kCompileWheelHere
                                              : Advice::kRebuildForStringAbi);
  return conclusion;
}

}  // namespace

std::optional<Conclusion> DualAbiRule(const Facts& facts) {
  if (facts.calls_other_string_abi.Is(true)) {
    Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.calls_other_string_abi.basis);
    conclusion.advice = {Advice::kRebuildForStringAbi};
    return conclusion;
  }
  if (facts.symbol() == nullptr) return std::nullopt;
  if (facts.nearest && facts.nearest->comparison.Has(Difference::kStringAbi))
    return TwinInProvider(facts);
  return facts.FromText() ? SuspectedTwin(facts) : std::nullopt;
}

}  // namespace symdb
