#include "diagnose/fixes/fixes.h"

#include <algorithm>

#include "diagnose/fixes/candidates.h"
#include "diagnose/fixes/installation.h"
#include "diagnose/fixes/plan.h"

namespace symdb {
namespace {

bool IsPlanned(std::span<const Build> plan, std::string_view name) {
  return std::ranges::any_of(plan,
                             [name](const Build& build) { return build.info().name == name; });
}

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
    for (const Fix& fix : fixes) offered_providers_.insert(fix.Package()->name);
    std::vector<Fix> own;
    RETURN_IF_ERROR(TryBuilds(std::move(builds), /*remark=*/false, own));
    if (own.empty()) return fixes;
    const Fix& best = own.back();
    const bool smaller = best.conflicts.empty() &&
                         (fixes.empty() || best.Package()->version == consumer->version ||
                          !fixes[0].conflicts.empty() || (best.verified && !fixes[0].verified));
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

  // torch 2.3.1 needs another cuDNN than 2.4 does, and says so. If that one is not indexed, the
  // model gets no further than its library. The build is still worth offering if it has what is
  // missing.
  StatusOr<bool> LacksOnlyCompanions(std::span<const Build> plan,
                                     std::span<const Conflict> conflicts,
                                     const RejectedBuild& rejected) const {
    constexpr size_t kMostSymbols = 32;
    const auto is_plans_own = [plan](const Conflict& conflict) {
      return std::ranges::any_of(plan, [&](const Build& build) {
        return build.info().name == conflict.broken.package.name &&
               !IsPlanned(plan, conflict.other.name);
      });
    };
    if (!rejected.symbol.empty() || rejected.library.empty() || conflicts.empty() ||
        finding_.symbols.empty() || !std::ranges::all_of(conflicts, is_plans_own))
      return false;
    const ArtifactInfo& lead = plan[0].info();
    const Filter only_it{
        .packages = {
            {.ecosystem = lead.ecosystem, .name = lead.name, .file_name = lead.file_name}}};
    for (size_t i = 0; i < std::min(finding_.symbols.size(), kMostSymbols); ++i) {
      ASSIGN_OR_RETURN(const Occurrences found,
                       inspection_.index.Lookup({{finding_.symbols[i]}}, Side::kExport, only_it));
      if (found.matches.empty()) return false;
    }
    return true;
  }

  // The installer brings what they require.
  Fix OfferWithCompanions(std::vector<Build> plan) const {
    for (const Requirement& one :
         ParseRequirements(plan[0].info().ecosystem, plan[0].contents->dependencies)) {
      const auto required =
          std::remove_if(plan.begin() + 1, plan.end(),
                         [&one](const Build& build) { return build.info().name == one.name; });
      plan.erase(required, plan.end());
    }
    Fix fix = Offer(plan, {});
    fix.verified = false;
    std::get<InstallBuilds>(fix.remedy).with_companions = true;
    if (!fix.installation) return fix;
    for (const Build& build : plan)
      fix.installation->requirements.push_back(Cat(build.info().name, "==", build.info().version));
    return fix;
  }

  // Offers the first build that works and, if that has conflicts, the first that has none. With
  // `remark`, the first that fails becomes evidence.
  Status TryBuilds(std::vector<Build> builds, bool remark, std::vector<Fix>& fixes) {
    constexpr size_t kMostTrials = 12;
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
      // Changing that provider is a fix by itself.
      const auto is_planned = [&plan](const std::string& name) { return IsPlanned(plan, name); };
      if (std::ranges::any_of(offered_providers_, is_planned)) continue;
      if (plan.size() > 1) {
        conflicts = ConflictsOf(inspection_, plan);
        ASSIGN_OR_RETURN(rejected, trial_.Try(plan));
      }
      bool needs_companions = false;
      if (rejected && !found && !maybe_installed) {
        ASSIGN_OR_RETURN(needs_companions, LacksOnlyCompanions(plan, conflicts, *rejected));
      }
      if (needs_companions) {
        for (const Conflict& conflict : conflicts) missing_companions_.insert(conflict.other);
        fixes.push_back(OfferWithCompanions(plan));
        break;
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
  std::set<std::string> offered_providers_;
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
