#include "diagnose/fixes/fixes.h"

#include <algorithm>

#include "core/base/sort_stably.h"
#include "diagnose/fixes/candidates.h"
#include "diagnose/fixes/installation.h"
#include "diagnose/fixes/plan.h"

namespace symdb {
namespace {

class BuildSearch {
 public:
  BuildSearch(const Inspection& inspection, const Trial& trial, Diagnosed& diagnosed)
      : inspection_(inspection),
        trial_(trial),
        trials_(diagnosed.conclusion.trials),
        finding_(diagnosed.finding) {}

  // Other builds of the providers, and then of the consumer.
  StatusOr<std::vector<Fix>> Run() {
    std::vector<Fix> fixes;
    const std::set<PackageRef> providers = Providers();
    for (const PackageRef& provider : providers) {
      ASSIGN_OR_RETURN(std::vector<Build> builds, BuildsToTry(provider));
      RETURN_IF_ERROR(TryBuilds(std::move(builds), trials_.choice != Trials::Builds::kAny, fixes));
    }
    const std::optional<PackageRef>& consumer = trials_.consumer;
    if (!consumer || providers.contains({consumer->ecosystem, consumer->name})) return fixes;
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     CandidateBuilds(inspection_, consumer->ecosystem, consumer->name));
    std::vector<Fix> own;
    RETURN_IF_ERROR(TryBuilds(std::move(builds), /*remark=*/false, own));
    if (own.empty()) return fixes;
    const Fix& best = own.back();
    const bool smaller =
        best.conflicts.empty() && (fixes.empty() || best.Package()->version == consumer->version ||
                                   !fixes[0].conflicts.empty());
    if (smaller || fixes.size() < 2) fixes.insert(smaller ? fixes.begin() : fixes.end(), best);
    return fixes;
  }

  const std::set<PackageRef>& missing_companions() const { return missing_companions_; }

 private:
  // Without their versions.
  std::set<PackageRef> Providers() const {
    constexpr size_t kMostNewPackages = 4;
    std::set<PackageRef> packages;
    for (const PackageRef& provider : trials_.providers)
      packages.insert({provider.ecosystem, provider.name});
    if (!packages.empty()) return packages;
    const bool conda = inspection_.environment.kind == EnvironmentKind::kConda;
    for (const ArtifactPtr& build : trials_.builds) {
      if ((build->ecosystem == Ecosystem::kConda) == conda && packages.size() < kMostNewPackages)
        packages.insert({build->ecosystem, build->name});
    }
    return packages;
  }

  StatusOr<std::vector<Build>> BuildsToTry(const PackageRef& provider) const {
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     CandidateBuilds(inspection_, provider.ecosystem, provider.name));
    if (trials_.choice == Trials::Builds::kAny) return builds;
    std::erase_if(builds, [this](const Build& build) {
      return std::ranges::count(trials_.builds, build.info().sha256, &ArtifactInfo::sha256) == 0;
    });
    if (trials_.choice == Trials::Builds::kOldest) std::ranges::sort(builds, {}, &Build::rank);
    return builds;
  }

  bool HasInstalledVersion(const ArtifactInfo& build) const {
    const InstalledPackage* installed = inspection_.environment.Find(build.ecosystem, build.name);
    return installed != nullptr && installed->info.version == build.version;
  }

  Fix Offer(std::span<const Build> plan, std::span<const Conflict> conflicts) const {
    InstallBuilds install{.same_version = HasInstalledVersion(plan[0].info())};
    std::vector<ArtifactInfo> infos;
    for (const Build& build : plan) {
      infos.push_back(build.info());
      if (build.other_python) infos.back().build.clear();  // The installer picks this Python's.
      install.builds.push_back(std::make_shared<const ArtifactInfo>(infos.back()));
      install.other_python = install.other_python || build.other_python;
    }
    const bool verified = !install.other_python;
    Fix fix{.remedy = std::move(install),
            .installation = PlanInstallation(inspection_.environment, std::move(infos)),
            .verified = verified};
    for (const Conflict& conflict : conflicts) fix.conflicts.push_back(conflict.broken);
    return fix;
  }

  // Offers the first build that works and, if that has conflicts, the first that has none. With
  // `remark`, the first that fails becomes evidence.
  Status TryBuilds(std::vector<Build> builds, bool remark, std::vector<Fix>& fixes) {
    constexpr size_t kMostTrials = 12;
    SortStably(builds, {}, std::mem_fn(&Build::other_python));
    builds.resize(std::min(builds.size(), kMostTrials));
    bool found = false;
    for (const Build& build : builds) {
      std::vector<Build> plan = {build};
      std::vector<Conflict> conflicts = ConflictsOf(inspection_, plan);
      if (found && !conflicts.empty()) continue;
      ASSIGN_OR_RETURN(std::optional<RejectedBuild> rejected, trial_.Try(plan));
      // A wheel of the installed version may be the very file, and then its companions are the fix.
      const bool maybe_installed =
          build.info().ecosystem == Ecosystem::kWheel && HasInstalledVersion(build.info());
      if (rejected && !conflicts.empty() && !maybe_installed)
        RETURN_IF_ERROR(AddCompanions(inspection_, plan));
      if (plan.size() > 1) {
        conflicts = ConflictsOf(inspection_, plan);
        ASSIGN_OR_RETURN(rejected, trial_.Try(plan));
      }
      if (!rejected) {
        fixes.push_back(Offer(plan, conflicts));
        if (std::exchange(found, true) || conflicts.empty()) break;
      } else if (std::exchange(remark, false)) {
        finding_.evidence.emplace_back(*std::move(rejected));
        for (const Conflict& conflict : conflicts) missing_companions_.insert(conflict.other);
      }
    }
    return OkStatus();
  }

  const Inspection& inspection_;
  const Trial& trial_;
  const Trials& trials_;
  Finding& finding_;
  std::set<PackageRef> missing_companions_;
};

}  // namespace

std::vector<Fix> AdviceAsFixes(const Environment& environment, const Conclusion& conclusion) {
  std::vector<Fix> fixes;
  for (const Remedy& remedy : conclusion.advice) {
    Fix& fix = fixes.emplace_back(Fix{remedy});
    if (const auto* reinstall = std::get_if<Reinstall>(&remedy))
      fix.installation =
          PlanInstallation(environment, {environment.Find(reinstall->package)->info});
    if (const auto* within = std::get_if<InstallWithin>(&remedy))
      fix.installation = PlanInstallation(environment, *within);
    if (const auto* system = std::get_if<InstallSystemPackages>(&remedy))
      fix.installation = PlanInstallation(environment, *system);
  }
  return fixes;
}

StatusOr<std::set<PackageRef>> FindFixes(const Inspection& inspection, const Trial& trial,
                                         Diagnosed& diagnosed) {
  const Conclusion& conclusion = diagnosed.conclusion;
  BuildSearch search(inspection, trial, diagnosed);
  ASSIGN_OR_RETURN(std::vector<Fix> fixes, search.Run());
  for (const Remedy& adjustment : conclusion.trials.adjustments) {
    if (std::optional<Fix> fix = trial.Try(adjustment)) {
      fixes.insert(conclusion.trials.adjustment_first ? fixes.begin() : fixes.end(),
                   *std::move(fix));
      break;
    }
  }
  if (fixes.empty() || conclusion.advice_place != Conclusion::Place::kIfNoneWorks) {
    const std::vector<Fix> advice = AdviceAsFixes(inspection.environment, conclusion);
    const bool first = conclusion.advice_place == Conclusion::Place::kFirst;
    fixes.insert(first ? fixes.begin() : fixes.end(), advice.begin(), advice.end());
  }
  diagnosed.finding.fixes = std::move(fixes);
  return search.missing_companions();
}

}  // namespace symdb
