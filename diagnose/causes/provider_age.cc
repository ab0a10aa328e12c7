#include "diagnose/causes/provider_age.h"

#include <algorithm>

#include "core/abi/version_node.h"

namespace symdb {
namespace {

Remedy AdviceOnAge(const Facts& facts, Age side) {
  if (facts.range_breach && facts.range_breach->age == side)
    return Within(*facts.range_breach->provider.package, facts.range_breach->versions);
  return side == Age::kNewer ? Advice::kGetEarlierProvider : Advice::kGetLaterProvider;
}

// Its version is known from its files, and builds on one side of it have what it lacks.
std::optional<Conclusion> AgeByBuilds(const Facts& facts, Age side) {
  if (facts.FromText() || !facts.age.Is(side)) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.age.basis);
  AddHistory(facts, conclusion);
  conclusion.advice = {AdviceOnAge(facts, side)};
  return conclusion;
}

Ground GroundOfGuess(const Facts& facts, Age side) {
  if (facts.age) return Ground::kListedVersionLacksIt;
  if (side == Age::kOlder) return Ground::kAdded;
  return facts.consumer_is_indexed ? Ground::kDroppedAndConsumerIndexed : Ground::kDropped;
}

// Indexed versions on that side lack it, and a text may or may not list one of them.
std::optional<Conclusion> AgeByHistory(const Facts& facts, Age side) {
  const bool newer = side == Age::kNewer;
  const std::vector<std::string>& absent =
      newer ? facts.history->absent_after : facts.history->absent_before;
  if (absent.empty() || (facts.age && !facts.age.Is(side))) return std::nullopt;
  Conclusion conclusion = Conclude(facts, GroundOfGuess(facts, side), facts.history.basis);
  const ArtifactInfo& build = *facts.history->exporters.builds[0];
  conclusion.evidence = {facts.history->exporters,
                         AbsentFrom{{build.ecosystem, build.name}, absent}};
  const PackageRef package = facts.provider->package.value_or(PackageRef());
  if (facts.age) conclusion.evidence.emplace_back(ListedPackage{package});
  if (package.version.empty())
    conclusion.evidence.emplace_back(OpenQuestion{OpenQuestion::Topic::kInstalledVersion});
  const std::vector<ArtifactPtr>& builds = facts.history->suggestions;
  if (!builds.empty()) conclusion.advice = {TryVersion{newer ? builds.back() : builds.front()}};
  return conclusion;
}

// The numbered part of a name that the consumer asks for, and the provider's in its place.
std::pair<std::string, std::string> NumberedParts(const Facts& facts) {
  if (facts.symbol() == nullptr)
    return {std::string(VersionOf(*facts.failure)), *facts.newest_version};
  const Comparison& comparison = facts.nearest->comparison;
  if (!comparison.Has(Difference::kInlineNamespace) && !comparison.Has(Difference::kNameVersion))
    return {};
  const Signature from = Signature::Of(facts.symbol()->name);
  const Signature to = Signature::Of(facts.nearest->name);
  const auto [wanted, present] =
      std::ranges::mismatch(from.path, to.path, {}, &Component::name, &Component::name);
  if (wanted == from.path.end() || present == to.path.end()) return {};
  return {wanted->name, present->name};
}

// Version nodes, inline namespaces and name suffixes carry numbers that tell old from new.
std::optional<Conclusion> AgeByNumbers(const Facts& facts, Age side) {
  const auto [wanted, present] = NumberedParts(facts);
  const auto [series, wanted_number] = SplitVersionNode(wanted);
  const auto [present_series, present_number] = SplitVersionNode(present);
  if (wanted_number.empty() || present_number.empty() || series != present_series)
    return std::nullopt;
  const bool newer = CompareVersions(Ecosystem::kConda, present_number, wanted_number) > 0;
  if (newer != (side == Age::kNewer)) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kNumberedName);
  AddHistory(facts, conclusion);
  if (!facts.nearest) conclusion.evidence.emplace_back(NewestVersion{present});
  conclusion.advice = {AdviceOnAge(facts, side)};
  return conclusion;
}

// The records alone show that a library in scope is outside the range that was declared for it.
std::optional<Conclusion> AgeByRequirement(const Facts& facts, Age side) {
  if (!facts.range_breach || facts.range_breach->age != side) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kOutsideDeclaredRange, facts.range_breach.basis);
  conclusion.provider = facts.range_breach->provider;
  conclusion.trials.providers = {*conclusion.provider.package};
  conclusion.evidence.emplace_back(facts.range_breach->requirement);
  conclusion.advice = {AdviceOnAge(facts, side)};
  return conclusion;
}

// Nothing else says which versions have it, and the consumer declares that an earlier one will do.
std::optional<Conclusion> AgeByLowerBound(const Facts& facts, Age side) {
  if (side != Age::kNewer || !facts.range_floor || facts.history) return std::nullopt;
  const RangeFloor& floor = *facts.range_floor;
  // Functions gain parameters far more often than they lose one.
  const bool grew =
      std::ranges::any_of(facts.nearest->comparison.changes, [](const Change& change) {
        return change.difference == Difference::kParameters && change.form == Change::Form::kAdded;
      });
  Conclusion conclusion = Conclude(
      facts, floor.built_against || grew ? Ground::kPastBuiltAgainst : Ground::kPastLowerBound,
      facts.range_floor.basis);
  conclusion.provider = floor.provider;
  conclusion.trials.providers = {*floor.provider.package};
  conclusion.evidence.emplace_back(floor.bound);
  conclusion.advice = {Within(*floor.provider.package, Cat("==", floor.series, ".*"))};
  return conclusion;
}

// Windows says only that an export is missing. As a rule a module lags behind its provider.
std::optional<Conclusion> AgeByGuess(const Facts& facts, Age side) {
  if (facts.range_breach) {
    if (facts.range_breach->age != side) return std::nullopt;
    Conclusion conclusion =
        GuessAtUnnamed(facts, Ground::kOutsideDeclaredRange, {AdviceOnAge(facts, side)});
    conclusion.evidence.emplace_back(facts.range_breach->requirement);
    return conclusion;
  }
  const bool is_likelier = side == Age::kNewer && !facts.plugin_host.empty();
  return GuessAtUnnamed(facts, is_likelier ? Ground::kFirstMeaning : Ground::kSecondMeaning,
                        {AdviceOnAge(facts, side)});
}

// dyld names the library that lacks it, of which the index has no build that has it.
std::optional<Conclusion> AgeOfNamedLibrary(const Facts& facts, Age side) {
  if (facts.system.os != Os::kMacos || facts.setting != Setting::kLoadError || facts.history ||
      facts.symbol() == nullptr || facts.named_library.empty())
    return std::nullopt;
  Conclusion conclusion =
      Conclude(facts, side == Age::kOlder ? Ground::kFirstMeaning : Ground::kSecondMeaning);
  conclusion.provider.path = facts.named_library;
  conclusion.advice = {AdviceOnAge(facts, side)};
  return conclusion;
}

}  // namespace

std::optional<Conclusion> ConcludeWrongAge(const Facts& facts, Age side) {
  if (SaysOnly(facts, Refusal::Reason::kSomeSymbolMissing)) return AgeByGuess(facts, side);
  if (facts.hidden_version) return std::nullopt;
  if (facts.start) return Strongest({AgeByRequirement(facts, side), AgeByLowerBound(facts, side)});
  if (!facts.LacksDefinition()) return AgeByBuilds(facts, side);
  return Strongest({AgeByBuilds(facts, side), AgeByHistory(facts, side), AgeByNumbers(facts, side),
                    AgeByRequirement(facts, side), AgeByLowerBound(facts, side),
                    AgeOfNamedLibrary(facts, side)});
}

}  // namespace symdb
