// Finds the requirements whose builds a package has to load with.
#include <algorithm>

#include "diagnose/check/requirement_check.h"
#include "judge/data/packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb {
namespace {

StatusOr<std::set<std::string>> PackagesThatHoldItsNeeds(Review& review) {
  const Platform platform = review.target.host.platform;
  const Filter filter{
      .ecosystem = review.artifact.info.ecosystem, .os = platform.os, .arch = platform.arch};
  std::set<std::string> needed;
  for (const Binary* binary : review.Loadable())
    needed.insert(binary->needed.begin(), binary->needed.end());
  std::set<std::string> packages;
  for (const std::string& name : needed) {
    if (IsOfSystem(KindOfLibrary(platform.os, name))) continue;
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                     BuildsHolding(review.index, filter, name));
    for (const ArtifactPtr& build : builds) packages.insert(build->name);
  }
  return packages;
}

// Those that the package brings through its dependencies, if each is taken in the newest build that
// is allowed, or in the oldest.
StatusOr<std::vector<Requirement>> IndirectRequirements(Review& review, bool by_oldest) {
  std::vector<Requirement> open = review.requirements;
  std::set<std::pair<std::string, std::vector<std::string>>> seen;  // With their extras.
  for (size_t next = 0; next < open.size(); ++next) {
    const Requirement one = open[next];
    if (one.by_url || one.name == review.artifact.info.name || one.name == "python" ||
        !seen.emplace(one.name, one.extras).second)
      continue;
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     InstallableBuilds(review.index, review.target, one.ecosystem, one.name));
    std::erase_if(builds, [&](const Build& build) {
      return std::ranges::any_of(open,
                                 [&](const Requirement& other) {
                                   return other.name == one.name && !other.IsConditional() &&
                                          !other.Allows(build.info());
                                 }) ||
             !one.Allows(build.info());
    });
    if (builds.empty()) continue;
    const Build& newest = review.best.contains(one.name) ? review.best[one.name] : builds.back();
    const Build& build = by_oldest ? builds.front() : newest;
    for (Requirement& further :
         review.target.RequirementsOf({.info = build.info(),
                                       .dependencies = build.contents->dependencies,
                                       .extras = one.extras})) {
      // What is released along with it was checked as a part of it.
      if (!further.IsPinnedTo(build.info().version)) open.push_back(std::move(further));
    }
  }
  return open;
}

// The package may link a library that only a dependency requires. An old release of that dependency
// may allow more than a new one.
Status CheckIndirectProviders(Review& review) {
  ASSIGN_OR_RETURN(std::set<std::string> holders, PackagesThatHoldItsNeeds(review));
  for (const Requirement& direct : review.requirements) holders.erase(direct.name);
  holders.erase(review.artifact.info.name);
  holders.erase("python");
  if (holders.empty()) return OkStatus();
  std::map<std::string, Requirement> checked;
  for (const bool by_oldest : {true, false}) {
    ASSIGN_OR_RETURN(const std::vector<Requirement> all, IndirectRequirements(review, by_oldest));
    std::set<std::string> left = holders;
    for (const Requirement& one : all) {
      if (one.by_url || left.erase(one.name) == 0) continue;
      ASSIGN_OR_RETURN(const std::vector<Build> builds,
                       InstallableBuilds(review.index, review.target, one.ecosystem, one.name));
      const auto [earlier, is_first] = checked.try_emplace(one.name, one);
      const auto is_new = [&](const Build& build) {
        return one.Allows(build.info()) && !earlier->second.Allows(build.info());
      };
      if (is_first || std::ranges::any_of(builds, is_new))
        RETURN_IF_ERROR(CheckRequirement(review, one, all));
    }
  }
  return OkStatus();
}

// A lone library declares nothing, so the packages that hold what it links stand in.
Status InferRequirements(Review& review) {
  const Platform platform = review.target.host.platform;
  for (const std::string& name : review.Loadable()[0]->needed) {
    if (IsOfSystem(KindOfLibrary(platform.os, name))) continue;
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                     BuildsHolding(review.index, {.os = platform.os, .arch = platform.arch}, name));
    if (builds.empty()) continue;
    const ArtifactInfo& holder = *builds.back();
    if (std::ranges::count(review.requirements, holder.name, &Requirement::name) == 0)
      review.requirements.push_back({holder.ecosystem, holder.name, holder.name});
  }
  return OkStatus();
}

}  // namespace

Status CheckRanges(Review& review) {
  if (review.IsLoneLibrary()) RETURN_IF_ERROR(InferRequirements(review));
  std::set<std::pair<std::string, std::string>> done;
  for (const Requirement& requirement : review.requirements) {
    if (requirement.by_url ||
        !done.emplace(requirement.name, requirement.marker + requirement.condition).second)
      continue;
    if (!requirement.IsOfExtra()) {
      review.result.wanted.push_back({.ecosystem = requirement.ecosystem,
                                      .name = requirement.name,
                                      .versions = requirement.versions,
                                      .purpose = WantedPackage::Purpose::kRange});
    }
    RETURN_IF_ERROR(CheckRequirement(review, requirement, review.requirements));
  }
  CheckNumpyBound(review);
  if (!review.IsLoneLibrary()) return CheckIndirectProviders(review);
  // It promised nothing, so it is a finding only if no build at all will do.
  if (std::ranges::count(review.result.ranges, "", &ProviderRange::proposed) == 0)
    review.result.findings.clear();
  return OkStatus();
}

}  // namespace symdb
