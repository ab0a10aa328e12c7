#include "diagnose/pick/proposal.h"

#include <algorithm>

#include "judge/data/packages.h"

namespace symdb::pick {

StatusOr<std::unique_ptr<Proposal>> Proposal::Of(Lock lock, const PickQuestion& question,
                                                 Candidates& candidates, Index& index) {
  const Environment& environment = question.target.environment;
  auto proposal = std::make_unique<Proposal>();
  std::vector<const InstalledPackage*> unchanged;
  std::erase_if(lock.packages, [&](const LockedPackage& package) {
    const InstalledPackage* installed = environment.Find(package.ecosystem, package.name);
    const bool is_same = installed != nullptr && installed->info.version == package.version &&
                         installed->info.build == package.build;
    if (is_same) unchanged.push_back(installed);
    return is_same;
  });
  proposal->lock_ = {.packages = std::move(lock.packages)};
  ASSIGN_OR_RETURN(proposal->builds_,
                   FindLockedBuilds(proposal->lock_, question.target, index, question.match));
  for (const LockedBuild& locked : proposal->builds_) {
    const LockedPackage& package = *locked.package;
    proposal->members_.push_back(
        {{package.ecosystem, package.name, package.version}, locked.build, &locked});
  }
  for (const InstalledPackage* package : unchanged) {
    ASSIGN_OR_RETURN(const Build build, candidates.BuildOf(*package));
    proposal->members_.push_back({package->Ref(), build});
  }
  for (const InstalledPackage* package : candidates.kept()) {
    ASSIGN_OR_RETURN(const Build build, candidates.BuildOf(*package));
    proposal->members_.push_back({.package = package->Ref(), .build = build, .is_kept = true});
  }
  return proposal;
}

const Member* Proposal::Find(std::string_view name) const {
  const auto is_it = [name](const Member& one) { return one.package.name == name; };
  const auto is_its_project = [name](const Member& one) {
    return SameProject(one.package.name, name);
  };
  auto found = std::ranges::find_if(members_, is_it);
  if (found == members_.end()) found = std::ranges::find_if(members_, is_its_project);
  return found != members_.end() ? &*found : nullptr;
}

}  // namespace symdb::pick
