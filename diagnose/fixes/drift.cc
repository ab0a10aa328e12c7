#include "diagnose/fixes/drift.h"

#include <algorithm>

#include "diagnose/fixes/installation.h"

namespace symdb {

StatusOr<std::optional<DriftCure>> CureDrift(const SearchContext& context,
                                             std::span<const PackageRef> packages) {
  const Environment& environment = context.inspection.environment;
  std::vector<ArtifactInfo> changes = environment.lock_state.drift;
  // Then the lock is out of date, and a sync would make it anew.
  const auto is_ruled_out = [&environment](const ArtifactInfo& locked) {
    return environment.ProjectRequirementAgainst(locked) != nullptr;
  };
  if (std::ranges::any_of(changes, is_ruled_out)) return std::nullopt;
  const auto is_in_question = [packages](const ArtifactInfo& locked) {
    return std::ranges::count(packages, locked.name, &PackageRef::name) > 0;
  };
  // What is missing and has no part in the finding is of a group that was left out, as a rule.
  std::erase_if(changes, [&](const ArtifactInfo& locked) {
    return !is_in_question(locked) && environment.Find(locked.ecosystem, locked.name) == nullptr;
  });
  SyncProject sync;
  for (const ArtifactInfo& locked : changes) {
    if (is_in_question(locked)) sync.locked.push_back(PackageRef::Of(locked));
  }
  if (sync.locked.empty()) return std::nullopt;

  DriftCure cure{.fix = {.remedy = sync, .project = environment.project}};
  cure.fix.installation = PlanInstallation(
      environment, {.builds = {{{.ecosystem = sync.locked[0].ecosystem}}}, .solves = true});
  std::vector<Build> builds;
  ASSIGN_OR_RETURN(cure.unindexed, AddResolved(context.inspection, changes, builds));
  if (std::ranges::any_of(cure.unindexed, is_in_question)) return cure;
  ASSIGN_OR_RETURN(const TrialResult result, context.trial.Try(builds));
  if (result.kind == TrialResult::Kind::kPersists || (cure.unindexed.empty() && !result.cures()))
    return std::nullopt;
  cure.fix.verified = cure.unindexed.empty() && result.kind == TrialResult::Kind::kLoads &&
                      std::ranges::none_of(builds, &Build::other_source);
  return cure;
}

}  // namespace symdb
