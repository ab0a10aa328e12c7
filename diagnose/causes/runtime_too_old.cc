// runtime-too-old: glibc, a compiler's runtime or macOS itself lacks a version or a symbol.
#include "diagnose/causes/rule.h"

namespace symdb {

namespace {

// The system's copy is updated by its installer, and a package's with that package. One that nobody
// owns stands in the way of the system's.
Conclusion OldMicrosoftRuntime(const Facts& facts) {
  Conclusion conclusion = Conclude(facts, Ground::kCertain, facts.provider.basis);
  if (facts.loaded_copy) conclusion.evidence.emplace_back(*facts.loaded_copy);
  conclusion.evidence.insert(conclusion.evidence.end(), facts.other_copies.begin(),
                             facts.other_copies.end());
  conclusion.advice.assign(facts.system_packages.begin(), facts.system_packages.end());
  conclusion.advice_place = Conclusion::Place::kFirst;
  conclusion.trials.choice = Trials::Builds::kAny;
  if (!conclusion.advice.empty()) return conclusion;
  const std::optional<PackageRef>& owner = facts.provider->package;
  if (owner) {
    conclusion.advice = {Within(*owner, '>' + owner->version)};
    conclusion.advice_place = Conclusion::Place::kIfNoneWorks;
  } else {
    conclusion.advice = {Advice::kMoveFileAside};
  }
  return conclusion;
}

}  // namespace

std::optional<Conclusion> RuntimeTooOldRule(const Facts& facts) {
  if (SaysOnly(facts, Refusal::Reason::kStartUpFailed))
    return GuessAtUnnamed(facts, Ground::kFirstMeaning,
                          {facts.system_packages.begin(), facts.system_packages.end()});
  if (SaysOnly(facts, Refusal::Reason::kForLaterSystem)) {
    Conclusion conclusion = GuessAtUnnamed(facts, Ground::kCertain, {});
    conclusion.advice = {Advice::kGetBuildForThisMacos};
    return conclusion;
  }
  const bool is_microsofts = facts.system.os == Os::kWindows && !facts.FromText() &&
                             facts.library_kind == LibraryKind::kCompilerRuntime;
  if (is_microsofts && (facts.LacksDefinition() || facts.start)) return OldMicrosoftRuntime(facts);
  const LibraryKind kind = facts.library_kind;
  const auto* version = facts.As<MissingVersion>();
  const bool is_runtime = kind == LibraryKind::kGlibc || kind == LibraryKind::kCompilerRuntime ||
                          kind == LibraryKind::kMacosSystem;
  if (!is_runtime || facts.hidden_version || !facts.LacksDefinition() ||
      (version != nullptr && version->version.empty()))
    return std::nullopt;

  // Where a text shows a copy from the wrong side of the environment, that may be the cause
  // instead.
  Conclusion conclusion =
      Conclude(facts, facts.mixed_origins ? Ground::kRuntimeLacksVersion : Ground::kCertain,
               facts.provider ? facts.provider.basis : facts.basis);
  if (facts.newest_version) conclusion.evidence.emplace_back(NewestVersion{*facts.newest_version});
  if (facts.history) conclusion.evidence.emplace_back(ExportedBy{facts.history->exporters.builds});
  if (kind == LibraryKind::kCompilerRuntime) {
    // Only conda ships the runtime as a package.
    const std::optional<Remedy> build = facts.in_conda ? SuggestOldest(facts) : std::nullopt;
    conclusion.advice = {build.value_or(Advice::kUpdateRuntime)};
    conclusion.trials.choice = Trials::Builds::kOldest;
  } else {
    conclusion.advice = {kind == LibraryKind::kGlibc ? Advice::kGetBuildForOlderGlibc
                                                     : Advice::kGetBuildForThisMacos};
    conclusion.trials = {.choice = Trials::Builds::kOldest, .consumer = facts.consumer_package};
  }
  return conclusion;
}

}  // namespace symdb
