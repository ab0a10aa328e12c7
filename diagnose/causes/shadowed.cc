// shadowed: the copy of the library that wins the search lacks it, and another copy has it.
#include <algorithm>

#include "diagnose/causes/rule.h"

namespace symdb {
namespace {

// The version under which the parts of one glibc release call each other.
constexpr std::string_view kGlibcPrivate = "GLIBC_PRIVATE";

Conclusion ShadowedCopy(const Facts& facts) {
  using Variable = EditVariable::Variable;
  const LoadedCopy& loaded = *facts.loaded_copy;
  const OtherCopy& other = facts.other_copies[0];
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.loaded_copy.basis);
  conclusion.evidence = {loaded, other};
  conclusion.culprit = Conclusion::Culprit::kProviderFolder;
  Trials& trials = conclusion.trials;
  if (!other.on_search_path) {
    trials.adjustments = {EditVariable{Variable::kLibraryPath, EditVariable::Edit::kPrepend,
                                       std::string(DirName(other.path))}};
  } else if (loaded.rule == SearchRule::kLibraryPath || loaded.rule == SearchRule::kPreload) {
    // The user's own variable chose the copy, so no other build helps.
    const Variable variable =
        loaded.rule == SearchRule::kPreload ? Variable::kPreload : Variable::kLibraryPath;
    trials = {.adjustments = {EditVariable{variable, EditVariable::Edit::kRemove, loaded.entry}}};
  }
  trials.adjustments.emplace_back(Preloading(other.path));
  if (!facts.habits().obeys_library_variables) {
    conclusion.advice = {facts.provider->package ? Advice::kKeepOneCopy : Advice::kMoveFileAside};
    if (!facts.provider->package) conclusion.advice_place = Conclusion::Place::kFirst;
  }
  trials.adjustment_first = true;
  trials.choice = Trials::Builds::kAny;
  return conclusion;
}

Conclusion MixedGlibcs(const Facts& facts) {
  Conclusion conclusion = Conclude(facts, Ground::kCertain, Basis::kInferred);
  conclusion.evidence = {VersionedReference{std::string(kGlibcPrivate)}};
  conclusion.advice = {Advice::kLeaveOtherGlibc};
  conclusion.trials = {};
  return conclusion;
}

std::optional<Conclusion> CopyInLdd(const Facts& facts) {
  const auto ground_of = [&facts](const OutsideCopy& outside) {
    if (outside.is_provider) return Ground::kProviderOutside;
    if (outside.plugin_host) return Ground::kHostLibraryOutside;
    return facts.history ? Ground::kAnyLibraryOutside : Ground::kOnlySuspectOutside;
  };
  if (facts.outside_copies.empty()) return std::nullopt;
  const OutsideCopy& outside = *std::ranges::min_element(facts.outside_copies, {}, ground_of);
  Conclusion conclusion = Conclude(facts, ground_of(outside), Basis::kText);
  conclusion.provider = {outside.copy.path};
  conclusion.evidence = {outside.copy};
  if (outside.is_provider && facts.history) conclusion.evidence.emplace_back(facts.exporters);
  conclusion.advice = {Advice::kLeaveProvidersFolder};
  return conclusion;
}

std::optional<Conclusion> CopyAcrossTheEdge(const Facts& facts) {
  if (!facts.mixed_origins) return std::nullopt;
  // A program of the system's may well need a newer runtime than an environment brings.
  const bool telling = facts.in_conda && (facts.mixed_origins->provider_outside ||
                                          facts.library_kind != LibraryKind::kCompilerRuntime);
  Conclusion conclusion =
      Conclude(facts, telling ? Ground::kCondaMixedOrigins : Ground::kMixedOrigins,
               facts.mixed_origins.basis);
  conclusion.evidence = {*facts.mixed_origins};
  conclusion.advice = {Advice::kLookForEarlierLoad};
  return conclusion;
}

// Nothing shows the copy in use, but the one that should be in use would do.
std::optional<Conclusion> SuspectedCopy(const Facts& facts) {
  if (!facts.FromText() || facts.symbol() == nullptr || !facts.history) return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kLinkedOtherCopy);
  if (facts.age.Is(Age::kSameVersion)) {
    conclusion.ground = facts.linked.Is(true) ? Ground::kLinkedAndListed : Ground::kListedHasIt;
    conclusion.evidence = {ListedPackage{*facts.provider->package}};
  } else if (facts.linked.Is(true) && (!facts.age || facts.age.Is(Age::kBetween))) {
    conclusion.evidence = {ExportedBy{facts.history->exporters.builds, facts.provider->path}};
  } else {
    return std::nullopt;
  }
  conclusion.evidence.emplace_back(OpenQuestion{OpenQuestion::Topic::kLoadedCopy});
  conclusion.advice = {Advice::kLookForOtherCopy};
  return conclusion;
}

}  // namespace

std::optional<Conclusion> ShadowedRule(const Facts& facts) {
  if (SaysOnly(facts, Refusal::Reason::kSomeSymbolMissing)) {
    return GuessAtUnnamed(
        facts, facts.plugin_host.empty() ? Ground::kFirstMeaning : Ground::kSecondMeaning,
        {Advice::kKeepOneCopy});
  }
  if (!facts.LacksDefinition()) return std::nullopt;
  if (facts.loaded_copy && !facts.other_copies.empty()) return ShadowedCopy(facts);
  if (facts.symbol() != nullptr && facts.symbol()->attributes.version == kGlibcPrivate)
    return MixedGlibcs(facts);
  return Strongest({CopyInLdd(facts), CopyAcrossTheEdge(facts), SuspectedCopy(facts)});
}

}  // namespace symdb
