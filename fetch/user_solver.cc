#include "fetch/user_solver.h"

#include "core/base/path.h"
#include "installers/dry_run/dry_run.h"
#include "installers/locks/lock_state.h"
#include "installers/steps/tools.h"
#include "judge/environment/local_system.h"

namespace symdb {

StatusOr<Resolution> UserSolver::Ask(const Environment& environment,
                                     const Installation& installation) {
  LocalSystem local;
  if (environment.host.platform != local.host().platform ||
      environment.host.glibc_minor != local.host().glibc_minor)
    return absl::NotFoundError("an installer here would choose for another system");
  sources_.SetEnvironment(SummaryOfEnvironment(environment));
  PackageList asked;
  if (installation.ecosystem == Ecosystem::kWheel)
    asked.wheels = {installation.builds[0].info.name};
  // No package has this name, so it is looked for in every channel, as a new companion is.
  if (installation.ecosystem == Ecosystem::kConda) asked.conda = {"_"};
  SyncOptions options;
  RETURN_IF_ERROR(sources_.Choose(asked, Sources::Purpose::kSearch, options));
  return Rehearse({.environment = environment,
                   .installation = installation,
                   .wheels = options.wheels,
                   .channels = options.channels,
                   .http = options.http});
}

std::optional<Resolution> UserSolver::Resolve(const Environment& environment,
                                              const Installation& installation) {
  if (!call_.arguments.Flag("fetch") || given_up_.contains(installation.ecosystem))
    return std::nullopt;
  const auto [answer, first] = answers_.try_emplace(PinWords(installation));
  if (!first) return answer->second;
  StatusOr<Resolution> resolution = Ask(environment, installation);
  if (resolution.ok()) return answer->second = *std::move(resolution);
  given_up_.insert(installation.ecosystem);
  call_.console.Warn("no installer's dry run is made, since " + Message(resolution.status()));
  return std::nullopt;
}

std::vector<SourceMatch> UserSolver::Match(const Environment& environment,
                                           std::span<const ArtifactPtr> builds) {
  if (builds.empty()) return {};
  sources_.SetEnvironment(SummaryOfEnvironment(environment));
  return builds[0]->ecosystem == Ecosystem::kConda ? sources_.conda().Match(builds)
                                                   : sources_.wheels().Match(builds);
}

LockState UserSolver::LockStateOf(const Environment& environment) {
  sources_.SetEnvironment(SummaryOfEnvironment(environment));
  const Owner& owner = sources_.owner();
  if (!owner.project || owner.list.locks.empty()) return {};
  // Of a pixi.lock, only this environment is read.
  if (owner.scope.is_pixis && BaseName(environment.prefix) != "default") return {};
  const LockTarget target{.platform = environment.host.platform,
                          .python = environment.version,
                          .glibc_minor = environment.host.glibc_minor};
  LockState standing = StateOfLock(owner.list.locks[0], target, owner.environment->installed);
  if (environment.IsImagined()) standing.drift.clear();
  return standing;
}

}  // namespace symdb
