#include "diagnose/facts/text_providers.h"

#include <algorithm>

#include "core/records/home.h"
#include "diagnose/facts/text_clues.h"
#include "judge/environment/importer.h"
#include "judge/indexed.h"

namespace symdb {
namespace {

// Not a module, a program other than the interpreter, or another package's private copy.
bool CanProvide(const ReportedError& error, const Match& match) {
  const std::string_view file = BaseName(match.path);
  if (!CanBindTo(match, error.symbol_version) || ModuleTag(file).starts_with("cpython-") ||
      LibraryStem(file) == LibraryStem(ReplaceAll(error.consumer, "\\", "/")))
    return false;
  // The loader would take an export without a version, but a linker took the one that it names.
  if (!error.symbol_version.empty() && match.version.empty()) return false;
  if (match.kind == BinaryKind::kExecutable)
    return match.artifact->name == "python" && IsPythonApi(match.name);
  return !IsVendored(match.path) ||
         SameProject(match.artifact->name, PackageOfPath(error.consumer));
}

// Those that the text mentions come first, then those of its own ecosystem and architecture.
auto Unlikelihood(const PossibleProvider& provider, const ReportedError& error,
                  const Clues& clues) {
  const Availability& package = *provider.availability;
  const Clues::Package* listed = provider.listed;
  const std::optional<Ecosystem> used =
      listed != nullptr && listed->ecosystem ? listed->ecosystem : clues.ecosystem;
  const bool version_is_indexed =
      listed != nullptr &&
      std::ranges::count(package.versions, listed->version, &VersionStatus::version) > 0;
  return std::tuple(listed == nullptr, used != package.ecosystem, !version_is_indexed,
                    package.platform.arch != clues.arch.value_or(package.platform.arch),
                    std::ranges::none_of(package.versions, &VersionStatus::absent),
                    package.platform.arch != LikelyArch(error, clues),
                    SIZE_MAX - provider.builds.size(), package.package);
}

}  // namespace

BuildHistory PossibleProvider::History() const {
  BuildHistory history{.exporters = {builds, library, availability->platform},
                       .in_newest = availability->versions.back().with > 0};
  const Ecosystem ecosystem = availability->ecosystem;
  for (const VersionStatus& status : availability->versions) {
    if (!status.absent()) continue;
    // A release that dropped it is too new, even if a later one has it again.
    const bool is_before = CompareVersions(ecosystem, status.version, builds.front()->version) <= 0;
    (is_before ? history.absent_before : history.absent_after).push_back(status.version);
  }
  std::ranges::copy_if(builds, std::back_inserter(history.suggestions),
                       [](const ArtifactPtr& build) { return !build->yanked; });
  return history;
}

Fact<Age> PossibleProvider::AgeOfListed(const Clues& clues) const {
  if (listed == nullptr) return {};
  const Ecosystem ecosystem = availability->ecosystem;
  const std::string_view version = PublicVersion(listed->version);
  // A text may give only the start of a version.
  const auto order = [&](std::string_view other) {
    if (Cat(other, '.').starts_with(Cat(version, '.'))) return 0;
    return CompareVersions(ecosystem, version, other);
  };
  const BuildHistory history = History();
  if (std::ranges::count(history.absent_after, version) > 0) return {Age::kNewer, Basis::kText};
  if (order(builds.front()->version) >= 0 && order(builds.back()->version) <= 0) {
    // Another ecosystem's builds of a version do not speak for the installed one.
    const bool same_builds = clues.EcosystemOf(*listed).value_or(ecosystem) == ecosystem;
    return {same_builds ? Age::kSameVersion : Age::kBetween, Basis::kText};
  }
  // It takes an indexed version on the way there that lacks the symbol.
  if (std::ranges::any_of(history.absent_after, [&](const auto& one) { return order(one) >= 0; }))
    return {Age::kNewer, Basis::kText};
  if (std::ranges::any_of(history.absent_before, [&](const auto& one) { return order(one) <= 0; }))
    return {Age::kOlder, Basis::kText};
  return {};
}

StatusOr<std::vector<PossibleProvider>> FindPossibleProviders(const ReportedError& error,
                                                              const Clues& clues, Index& index,
                                                              const Occurrences& exports,
                                                              Closeness& closeness) {
  constexpr size_t kMostProviders = 3;
  using Key = std::tuple<Ecosystem, std::string_view, Platform>;
  std::map<Key, std::vector<const Match*>> matches;
  for (const Match& match : exports.matches) {
    if (CanProvide(error, match))
      matches[{match.artifact->ecosystem, match.artifact->name, match.platform}].push_back(&match);
  }
  std::map<Distance, std::vector<std::pair<PossibleProvider, const Match*>>>
      tiers;  // With the newest match.
  for (const Availability& package : exports.availability) {
    const auto own = matches.find({package.ecosystem, package.package, package.platform});
    if (own == matches.end()) continue;
    PossibleProvider provider{.availability = &package,
                              .listed = FindListed(clues, package.package)};
    const Match* closest = nullptr;
    Distance best = Distance::kNone;
    for (const Match* match : own->second) {
      provider.builds.push_back(match->artifact);
      const bool same_file = closest != nullptr && closest->path == match->path;
      ASSIGN_OR_RETURN(const Distance distance, same_file ? best : closeness.Of(*match));
      if (distance > best) continue;
      best = distance;
      closest = match;
    }
    provider.library = BaseName(closest->path);
    tiers[best].emplace_back(std::move(provider), closest);
  }

  std::vector<PossibleProvider> distinct;
  for (auto& [distance, tier] : tiers) {
    std::ranges::sort(tier, {},
                      [&](const auto& one) { return Unlikelihood(one.first, error, clues); });
    for (auto& [provider, match] : tier) {
      const auto same = [&](const PossibleProvider& other) {
        return SameProject(other.availability->package, provider.availability->package) ||
               LibraryStem(other.library) == LibraryStem(provider.library);
      };
      if (distinct.size() == kMostProviders || std::ranges::any_of(distinct, same)) continue;
      ASSIGN_OR_RETURN(const bool copy,
                       distance >= Distance::kRelated ? closeness.HoldsCopy(*match) : false);
      if (copy) continue;
      ASSIGN_OR_RETURN(const Binary binary, BinaryOf(index, *match));
      if (!binary.soname.empty()) provider.library = BaseName(binary.soname);
      distinct.push_back(std::move(provider));
    }
    if (!distinct.empty()) break;
  }
  return distinct;
}

}  // namespace symdb
