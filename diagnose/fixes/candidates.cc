#include "diagnose/fixes/candidates.h"

#include <algorithm>
#include <map>
#include "core/base/sort_stably.h"

namespace symdb {
namespace {

void SortByNearness(std::vector<Build>& builds, const InstalledPackage* installed) {
  std::vector<std::pair<std::tuple<size_t, ptrdiff_t, ptrdiff_t>, Build>> keyed;
  std::vector<std::string> versions;
  for (const Build& build : builds) {
    if (versions.empty() || versions.back() != build.info().version)
      versions.push_back(build.info().version);
  }
  const auto order = [&](const std::string& version) {
    return installed == nullptr
               ? -1
               : CompareVersions(installed->info.ecosystem, version, installed->info.version);
  };
  const auto below =
      std::ranges::count_if(versions, [&](const std::string& one) { return order(one) < 0; });
  for (const Build& build : builds) {
    const ArtifactInfo& info = build.info();
    const auto position = std::ranges::find(versions, info.version) - versions.begin();
    size_t steps = position < below ? below - position : position - below + 1;
    if (order(info.version) == 0) steps = 0;
    const ptrdiff_t alike =
        installed == nullptr
            ? 0
            : std::ranges::mismatch(info.build, installed->info.build).in1 - info.build.begin();
    keyed.push_back(
        {{steps, -std::min<ptrdiff_t>(alike, 8), -static_cast<ptrdiff_t>(build.rank)}, build});
  }
  std::ranges::sort(keyed, {}, [](const auto& pair) { return pair.first; });
  for (size_t i = 0; i < builds.size(); ++i) builds[i] = keyed[i].second;
}

// Of one version's wheels, the one that an installer takes by itself comes first.
void PutPreferredFirst(std::vector<Build>& builds, const InstallTarget& target) {
  for (auto first = builds.begin(); first != builds.end(); ++first) {
    for (auto other = first + 1; other != builds.end(); ++other) {
      if (other->info().version == first->info().version &&
          target.Prefers(other->info(), first->info()))
        std::iter_swap(first, other);
    }
  }
}

// A build that may not be the user's stands in only for a version that has no other.
StatusOr<std::vector<Build>> FromOwnSources(const Inspection& inspection,
                                            std::vector<Build> builds) {
  if (builds.empty()) return builds;
  const ArtifactInfo& first = builds[0].info();
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> all,
                   inspection.index.Builds(first.ecosystem, first.name, inspection.SamePlatform()));
  const std::vector<SourceMatch> matches = inspection.solver.Match(inspection.environment, all);
  std::map<std::string, SourceMatch::Kind> kinds;  // By hash.
  for (size_t i = 0; i < all.size(); ++i) kinds[all[i]->sha256] = matches[i].kind;
  std::set<std::string> sure_versions;
  for (Build& build : builds) {
    build.other_source = kinds[build.info().sha256] != SourceMatch::Kind::kSame;
    if (!build.other_source) sure_versions.insert(build.info().version);
  }
  std::erase_if(builds, [&](const Build& build) {
    return kinds[build.info().sha256] == SourceMatch::Kind::kOther ||
           (build.other_source && sure_versions.contains(build.info().version));
  });
  return builds;
}

}  // namespace

bool TakesPreReleases(const Environment& environment, Ecosystem ecosystem,
                      const std::string& name) {
  const InstalledPackage* installed = environment.Find(ecosystem, name);
  if (installed != nullptr && IsPreRelease(ecosystem, installed->info.version)) return true;
  return std::ranges::any_of(environment.packages, [&](const InstalledPackage& package) {
    return std::ranges::any_of(environment.RequirementsOf(package), [&](const Requirement& one) {
      return one.name == name && one.NamesPreRelease();
    });
  });
}

StatusOr<std::vector<Build>> CandidateBuilds(const Inspection& inspection, Ecosystem ecosystem,
                                             const std::string& name) {
  const InstalledPackage* installed = inspection.environment.Find(ecosystem, name);
  if (installed != nullptr && (installed->info.ecosystem != ecosystem || name == "python"))
    return std::vector<Build>();
  ASSIGN_OR_RETURN(std::vector<Build> builds,
                   BuildsToOffer(inspection.index, inspection.environment, ecosystem, name));
  ASSIGN_OR_RETURN(builds, FromOwnSources(inspection, std::move(builds)));
  std::erase_if(builds, [installed](const Build& build) {
    if (installed == nullptr || build.info().version != installed->info.version) return false;
    return build.other_python || build.other_source ||
           (build.info().ecosystem == Ecosystem::kConda &&
            build.info().build == installed->info.build);
  });
  SortByNearness(builds, installed);
  if (ecosystem == Ecosystem::kConda) return builds;
  PutPreferredFirst(builds, inspection.environment.Target());
  const auto is_early = [](const Build& build) {
    return IsPreRelease(Ecosystem::kWheel, build.info().version);
  };
  if (std::ranges::any_of(builds, is_early) &&
      !TakesPreReleases(inspection.environment, ecosystem, name))
    SortStably(builds, {}, is_early);
  return builds;
}

}  // namespace symdb
