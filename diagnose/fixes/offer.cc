#include "diagnose/fixes/offer.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "diagnose/fixes/candidates.h"
#include "diagnose/fixes/installation.h"
#include "judge/abi/numpy.h"
#include "judge/requirements.h"

namespace symdb {
namespace {

// The builds of its package that are indexed or installed.
StatusOr<std::vector<ArtifactInfo>> KnownBuilds(const Inspection& inspection,
                                                const ArtifactInfo& build) {
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> indexed,
                   inspection.index.Builds(build.ecosystem, build.name, inspection.SamePlatform()));
  std::vector<ArtifactInfo> known;
  for (const ArtifactPtr& one : indexed) {
    if (!one->yanked && inspection.environment.Target().Takes(*one, {})) known.push_back(*one);
  }
  if (const InstalledPackage* installed = inspection.environment.Find(PackageRef::Of(build)))
    known.push_back(installed->info);
  return known;
}

PinnedBuild PinOf(const Environment& environment, const Build& build,
                  std::span<const ArtifactInfo> known) {
  PinnedBuild pin{build.info()};
  const ArtifactInfo& info = build.info();
  if (build.other_python || build.other_source)
    pin.info.build.clear();  // The installer picks its own.
  if (info.ecosystem == Ecosystem::kConda || build.other_source) return pin;
  // Where one local version is known, the user's index is likely to have them for every release.
  pin.has_local_rival =
      !Contains(info.version, "+") && std::ranges::any_of(known, [](const ArtifactInfo& one) {
        return Contains(one.version, "+");
      });
  const InstallTarget target = environment.Target();
  const auto is_preferred = [&](const ArtifactInfo& other) {
    return other.version == info.version && target.Prefers(other, info);
  };
  if (!build.other_python && std::ranges::any_of(known, is_preferred))
    pin.tag = target.BestTag(info);
  return pin;
}

// Whether nothing says that a later release of the provider than the plan's fails.
StatusOr<bool> WorksWithNewest(const SearchContext& context, const Plan& plan) {
  const ArtifactInfo& lead = plan.builds[0].info();
  const Cause cause = context.diagnosed.finding.cause;
  if (cause != Cause::kProviderTooOld && cause != Cause::kShadowed) return false;
  ASSIGN_OR_RETURN(const std::vector<Build> builds,
                   CandidateBuilds(context.inspection, lead.ecosystem, lead.name));
  const auto newest = std::ranges::max_element(builds, {}, &Build::rank);
  if (newest == builds.end() || newest->info().version == lead.version) return true;
  ASSIGN_OR_RETURN(const TrialResult result, context.trial.Try({&*newest, 1}));
  return result.cures();
}

// The later patch releases of a provider's series are taken to work, unless one is known: then the
// search has passed over it.
std::string RangeAround(const SearchContext& context, const PinnedBuild& pin,
                        std::span<const ArtifactInfo> known, bool works_with_newest) {
  const ArtifactInfo& info = pin.info;
  const InstalledPackage* installed = context.inspection.environment.Find(PackageRef::Of(info));
  const int order = installed == nullptr
                        ? 1
                        : CompareVersions(info.ecosystem, PublicVersion(info.version),
                                          PublicVersion(installed->info.version));
  const std::string next = NextSeries(info.version);
  if (order == 0 || next.empty() || pin.has_local_rival || Contains(info.version, "+") ||
      IsPreRelease(info.ecosystem, info.version))
    return ExactRequirement(pin, /*with_build=*/order == 0);
  const Cause cause = context.diagnosed.finding.cause;
  // These two keep all that they had, but for NumPy's step from 1 to 2.
  if (cause == Cause::kNumpyAbi && order < 0) return Cat(info.name, kBeforeNumpy2);
  if ((cause == Cause::kNumpyAbi || cause == Cause::kRuntimeTooOld) && order > 0)
    return Cat(info.name, ">=", info.version);
  if (order > 0 && works_with_newest) return Cat(info.name, ">=", info.version);
  const bool series_is_open = std::ranges::none_of(known, [&](const ArtifactInfo& other) {
    return CompareVersions(info.ecosystem, other.version, info.version) > 0 &&
           CompareVersions(info.ecosystem, other.version, next) < 0;
  });
  if (order < 0) return Cat(info.name, series_is_open ? "<" + next : "<=" + info.version);
  if (!series_is_open) return ExactRequirement(pin, /*with_build=*/false);
  return Cat(info.name, ">=", info.version, ",<", next);
}

bool IsRequiredWithin(const Environment& environment, const Plan& plan, const std::string& name) {
  return std::ranges::any_of(plan.builds, [&](const Build& build) {
    return std::ranges::count(
               RequirementsThatHold(build.info().ecosystem, build.contents->dependencies,
                                    environment.ForMarkers()),
               name, &Requirement::name) > 0;
  });
}

InstallBuilds RemedyOf(const Environment& environment, const Plan& plan) {
  const ArtifactInfo& lead = plan.builds[0].info();
  const InstalledPackage* installed = environment.Find(PackageRef::Of(lead));
  const bool open = plan.kind == Plan::Kind::kOpen;
  InstallBuilds install{
      .same_version = installed != nullptr && installed->info.version == lead.version,
      .with_companions = open,
      .loads_without_companions = open && plan.result.kind == TrialResult::Kind::kLoads};
  for (const Build& build : plan.builds) {
    install.builds.push_back(build.artifact);
    install.other_source = install.other_source || build.other_source;
    install.other_python = install.other_python || build.other_python;
  }
  for (const ArtifactInfo& other : plan.unindexed)
    install.companions.push_back(PackageRef::Of(other));
  return install;
}

}  // namespace

StatusOr<Request> RequestOf(const Inspection& inspection, const Plan& plan) {
  Request request{.solves = plan.kind == Plan::Kind::kOpen,
                  .breaks_requirements = plan.kind == Plan::Kind::kForced};
  for (const Build& build : plan.builds) {
    ASSIGN_OR_RETURN(const std::vector<ArtifactInfo> known, KnownBuilds(inspection, build.info()));
    request.builds.push_back(PinOf(inspection.environment, build, known));
  }
  // Naming a dependant lets the installer change it, which pip and uv would not do by themselves.
  for (const Conflict& conflict : plan.conflicts) {
    const InstalledPackage* other = inspection.environment.Find(conflict.other);
    // Its bare name would be that of a stranger's package on the index.
    const bool is_direct = other != nullptr && other->is_direct;
    if (!request.breaks_requirements && conflict.IsOfDependant() && !is_direct)
      AddOnce(request.dependants, conflict.other.name);
  }
  return request;
}

StatusOr<Fix> OfferOf(const SearchContext& context, const Plan& plan, bool as_provider) {
  const Environment& environment = context.inspection.environment;
  const InstallBuilds install = RemedyOf(environment, plan);
  const bool loads = plan.result.kind == TrialResult::Kind::kLoads;
  Fix fix{.remedy = install,
          .verified =
              loads && !install.with_companions && !install.other_python && !install.other_source,
          .resolves = plan.resolves,
          .project = environment.project};
  if (plan.result.kind == TrialResult::Kind::kLeavesAnother) fix.leaves = plan.result.problem;

  ASSIGN_OR_RETURN(Request request, RequestOf(context.inspection, plan));
  ASSIGN_OR_RETURN(const bool works_with_newest,
                   as_provider ? WorksWithNewest(context, plan) : false);
  for (PinnedBuild& pin : request.builds) {
    ASSIGN_OR_RETURN(const std::vector<ArtifactInfo> known,
                     KnownBuilds(context.inspection, pin.info));
    const bool is_lead = &pin == request.builds.data();
    const Requirement* own = environment.ProjectRequirementAgainst(pin.info);
    if (own != nullptr) fix.replaces.push_back(own->WithoutMarker());
    pin.is_recorded =
        is_lead || own != nullptr || !IsRequiredWithin(environment, plan, pin.info.name);
    if (!pin.is_recorded) continue;
    // A list of pins stays one.
    const bool in_pinned_list = own != nullptr && environment.project &&
                                !environment.project->HasTool() && own->versions.starts_with("==");
    // A consumer's next release is built for another provider as a rule, and so may its next build.
    fix.requirements.push_back(is_lead && as_provider && !in_pinned_list
                                   ? RangeAround(context, pin, known, works_with_newest)
                                   : ExactRequirement(pin, /*with_build=*/true));
  }
  for (const Conflict& conflict : plan.conflicts) {
    if (request.breaks_requirements) fix.conflicts.push_back(conflict.broken);
  }
  // No requirement can go against another, or choose among the wheels of one version.
  const auto by_tag = [](const PinnedBuild& pin) { return !pin.tag.empty(); };
  if (request.breaks_requirements || std::ranges::any_of(request.builds, by_tag))
    fix.requirements.clear();
  fix.installation = PlanInstallation(environment, std::move(request));
  return fix;
}

}  // namespace symdb
