// runtime-too-old: glibc, the compiler's runtime or macOS itself lacks a version or a symbol.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> RuntimeTooOldRule(const Facts& facts) {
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
