#include "diagnose/fixes/fixes.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/sort_stably.h"
#include "diagnose/fixes/drift.h"
#include "diagnose/fixes/installation.h"
#include "diagnose/fixes/offer.h"
#include "diagnose/fixes/wanted.h"

namespace symdb {
namespace {

// One package's search.
struct SearchedPackage {
  PackageRef package;  // Without a version.
  bool as_provider = false;
  SearchOutcome outcome;
};

struct RankedPlan {
  const Plan* plan;
  bool as_provider;
};

std::set<PackageRef> ProvidersToTry(const Environment& environment, const Trials& trials) {
  constexpr size_t kMostNewPackages = 4;
  std::set<PackageRef> packages;
  for (const PackageRef& provider : trials.providers)
    packages.insert({provider.ecosystem, provider.name});
  if (!packages.empty()) return packages;
  const bool conda = environment.kind == EnvironmentKind::kConda;
  for (const ArtifactPtr& build : trials.builds) {
    if ((build->ecosystem == Ecosystem::kConda) == conda && packages.size() < kMostNewPackages)
      packages.insert({build->ecosystem, build->name});
  }
  return packages;
}

// Other builds of the providers, and then of the consumer.
StatusOr<std::vector<SearchedPackage>> SearchAll(const SearchContext& context) {
  const Trials& trials = context.diagnosed.conclusion.trials;
  const std::set<PackageRef> providers = ProvidersToTry(context.inspection.environment, trials);
  std::vector<SearchedPackage> searches;
  std::set<std::string> cured_by;  // Changing one of these is a fix by itself.
  for (const PackageRef& provider : providers) {
    ASSIGN_OR_RETURN(SearchOutcome outcome,
                     SearchBuilds(context, provider, /*as_provider=*/true, {}));
    if (std::ranges::any_of(outcome.plans, [](const Plan& plan) { return plan.resolves != false; }))
      cured_by.insert(provider.name);
    searches.push_back({provider, true, std::move(outcome)});
  }
  if (!trials.consumer) return searches;
  const PackageRef consumer{trials.consumer->ecosystem, trials.consumer->name};
  if (providers.contains(consumer)) return searches;
  ASSIGN_OR_RETURN(SearchOutcome outcome,
                   SearchBuilds(context, consumer, /*as_provider=*/false, cured_by));
  searches.push_back({consumer, false, std::move(outcome)});
  return searches;
}

// A pin in the project is as likely a record as a wish, but a range is a wish.
bool OverrulesProject(const Environment& environment, const Plan& plan) {
  return std::ranges::any_of(plan.builds, [&environment](const Build& build) {
    const Requirement* own = environment.ProjectRequirementAgainst(build.info());
    return own != nullptr && own->versions.find_first_of("<>~^") != std::string::npos;
  });
}

// It needs some other release of a dependant, and nothing says that there is one. A package that
// pins its provider has a release for each of the provider's as a rule.
bool IsMereHope(const Plan& plan) {
  return plan.kind == Plan::Kind::kOpen && !plan.resolves.has_value() &&
         std::ranges::any_of(plan.conflicts, [](const Conflict& conflict) {
           return conflict.IsOfDependant() &&
                  conflict.broken.requirement.find_first_of("<>") != std::string::npos;
         });
}

std::vector<RankedPlan> RankPlans(const Environment& environment,
                                  std::span<const SearchedPackage> searches) {
  constexpr size_t kMostPlans = 3;
  std::vector<RankedPlan> ranked;
  for (const SearchedPackage& search : searches) {
    const std::vector<Plan>& plans = search.outcome.plans;
    const auto whole = std::ranges::find(plans, Plan::Kind::kWhole, &Plan::kind);
    for (const Plan& plan : plans) {
      // Beside a whole plan, only a nearer version is worth a line.
      const bool outdone = whole != plans.end() && &plan != &*whole &&
                           plan.builds[0].artifact == whole->builds[0].artifact;
      if (!outdone) ranked.push_back({&plan, search.as_provider});
    }
  }
  SortStably(ranked, {}, [&environment](const RankedPlan& one) {
    const Plan& plan = *one.plan;
    const ArtifactInfo& lead = plan.builds[0].info();
    const InstalledPackage* installed = environment.Find(PackageRef::Of(lead));
    const bool other_version = installed == nullptr || installed->info.version != lead.version;
    const bool partial = plan.result.kind == TrialResult::Kind::kLeavesAnother;
    return std::tuple(
        partial, plan.resolves == false, IsMereHope(plan), plan.is_made_for_each_other == false,
        plan.kind, OverrulesProject(environment, plan), IsPreRelease(lead.ecosystem, lead.version),
        std::ranges::any_of(plan.builds, &Build::other_python),
        std::ranges::any_of(plan.builds, &Build::other_source), plan.builds.size(), other_version);
  });
  ranked.resize(std::min(ranked.size(), kMostPlans));
  return ranked;
}

// The range that a package declares is untested, and yet better than a build outside it, unless a
// build within it has failed.
std::optional<Fix> DeclaredRangeFix(const Environment& environment, const Conclusion& conclusion,
                                    std::span<const SearchedPackage> searches) {
  const auto* within =
      conclusion.advice.empty() ? nullptr : std::get_if<InstallWithin>(conclusion.advice.data());
  if (within == nullptr) return std::nullopt;
  const Requirement range{.ecosystem = within->package.ecosystem, .versions = within->versions};
  for (const SearchedPackage& search : searches) {
    const auto is_within = [&range](const Probe& probe) {
      return range.Allows({.version = probe.version});
    };
    if (search.package == within->package && std::ranges::any_of(search.outcome.probes, is_within))
      return std::nullopt;
  }
  return UntestedFix(environment, *within);
}

// A wheel is built for the provider's wheel, and conda's build of the provider may differ from that
// in every version.
std::optional<Fix> CondaPackageFix(const Environment& environment, const Finding& finding) {
  const std::optional<PackageRef>& consumer = finding.consumer_package;
  const std::optional<PackageRef>& provider = finding.provider.package;
  if ((finding.cause != Cause::kDualAbi && finding.cause != Cause::kBuildVariant) || !consumer ||
      !provider || consumer->ecosystem != Ecosystem::kWheel ||
      provider->ecosystem != Ecosystem::kConda)
    return std::nullopt;
  const InstalledPackage* installed = environment.Find(*provider);
  const std::string channel = installed != nullptr ? installed->address : "";
  return UntestedFix(environment, UseCondaPackage{consumer->name, channel, environment.IsUvs()});
}

void AddTriedBuilds(std::span<const SearchedPackage> searches, Diagnosed& diagnosed) {
  if (diagnosed.conclusion.culprit == Conclusion::Culprit::kSystem) return;
  const bool has_it = diagnosed.conclusion.trials.choice != Trials::Builds::kAny;
  for (const SearchedPackage& search : searches) {
    const std::vector<RejectedBuild>& rejected = search.outcome.rejected;
    std::ranges::copy(rejected, std::back_inserter(diagnosed.finding.tried));
    if (search.as_provider && has_it && !rejected.empty())
      diagnosed.finding.evidence.emplace_back(rejected[0]);
  }
}

std::vector<WantedPackage> WantedFor(const SearchContext& context,
                                     std::span<const SearchedPackage> searches,
                                     std::span<const RankedPlan> ranked) {
  const Diagnosed& diagnosed = context.diagnosed;
  std::vector<WantedPackage> wanted;
  if (diagnosed.conclusion.culprit == Conclusion::Culprit::kSystem) return wanted;
  const bool overrules =
      !ranked.empty() && OverrulesProject(context.inspection.environment, *ranked[0].plan);
  const bool has_fix =
      !overrules && std::ranges::any_of(diagnosed.finding.fixes, [](const Fix& fix) {
        return fix.verified && fix.conflicts.empty() && fix.resolves != false;
      });
  // A build that wants only its companions ends the search too.
  const bool has_lead = !ranked.empty() && ranked[0].plan->kind == Plan::Kind::kOpen &&
                        !ranked[0].plan->builds[0].other_python &&
                        !ranked[0].plan->builds[0].other_source && !IsMereHope(*ranked[0].plan);
  for (const SearchedPackage& search : searches) {
    wanted.push_back(WantedCure(context.inspection.environment, diagnosed.finding, search.package,
                                search.as_provider));
    wanted.back().probes = search.outcome.probes;
    wanted.back().has_fix = has_fix || has_lead;
  }
  if (!has_lead || has_fix) return wanted;
  for (const ArtifactInfo& companion : ranked[0].plan->unindexed)
    wanted.push_back(WantedCompanion(context.inspection.environment, companion));
  return wanted;
}

// A wheel of CUDA's libraries helps only a package that looks for them there, so a tested fix goes
// before it.
std::vector<Fix>::iterator PlaceOfAdvice(const Conclusion& conclusion, std::vector<Fix>& fixes) {
  if (conclusion.advice_place != Conclusion::Place::kFirst) return fixes.end();
  const auto is_wheel = [](const Remedy& remedy) {
    const auto* system = std::get_if<InstallSystemPackages>(&remedy);
    return system != nullptr && system->installer == Installer::kPip;
  };
  if (std::ranges::none_of(conclusion.advice, is_wheel)) return fixes.begin();
  return std::ranges::find_if(
      fixes, [](const Fix& fix) { return !fix.verified || !fix.conflicts.empty(); });
}

std::vector<PackageRef> PackagesInQuestion(const Finding& finding,
                                           std::span<const SearchedPackage> searches) {
  std::vector<PackageRef> packages;
  for (const SearchedPackage& search : searches) packages.push_back(search.package);
  if (finding.consumer_package) packages.push_back(*finding.consumer_package);
  if (finding.provider.package) packages.push_back(*finding.provider.package);
  return packages;
}

std::vector<WantedPackage> WantedForDrift(const Environment& environment, const DriftCure& drift) {
  std::vector<WantedPackage> wanted;
  wanted.reserve(drift.unindexed.size());
  for (const ArtifactInfo& locked : drift.unindexed)
    wanted.push_back(WantedCompanion(environment, locked));
  return wanted;
}

}  // namespace

std::vector<Fix> AdviceAsFixes(const Environment& environment, const Conclusion& conclusion) {
  std::vector<Fix> fixes;
  fixes.reserve(conclusion.advice.size());
  for (const Remedy& remedy : conclusion.advice) fixes.push_back(UntestedFix(environment, remedy));
  return fixes;
}

StatusOr<std::vector<WantedPackage>> FindFixes(const Inspection& inspection, const Trial& trial,
                                               Diagnosed& diagnosed) {
  const Environment& environment = inspection.environment;
  const Conclusion& conclusion = diagnosed.conclusion;
  const SearchContext context{inspection, trial, diagnosed};
  ASSIGN_OR_RETURN(const std::vector<SearchedPackage> searches, SearchAll(context));
  const std::vector<RankedPlan> ranked = RankPlans(environment, searches);
  std::vector<Fix> fixes;
  for (const auto& [plan, as_provider] : ranked) {
    ASSIGN_OR_RETURN(fixes.emplace_back(), OfferOf(context, *plan, as_provider));
  }
  if (!ranked.empty() && ranked[0].plan->kind == Plan::Kind::kForced &&
      conclusion.advice_place == Conclusion::Place::kIfNoneWorks) {
    if (std::optional<Fix> declared = DeclaredRangeFix(environment, conclusion, searches))
      fixes.insert(fixes.begin(), *std::move(declared));
  }
  for (const Remedy& adjustment : conclusion.trials.adjustments) {
    if (std::optional<Fix> fix = trial.Try(adjustment)) {
      const bool first = conclusion.trials.adjustment_first && !environment.IsImagined();
      fixes.insert(first ? fixes.begin() : fixes.end(), *std::move(fix));
      break;
    }
  }
  if (fixes.empty() || conclusion.advice_place != Conclusion::Place::kIfNoneWorks) {
    std::vector<Fix> advice = AdviceAsFixes(environment, conclusion);
    if (std::optional<Fix> swap = CondaPackageFix(environment, diagnosed.finding))
      advice.insert(advice.begin(), *std::move(swap));
    fixes.insert(PlaceOfAdvice(conclusion, fixes), advice.begin(), advice.end());
  }
  ASSIGN_OR_RETURN(const std::optional<DriftCure> drift,
                   CureDrift(context, PackagesInQuestion(diagnosed.finding, searches)));
  if (drift) {
    // Each of those would sync the project too, and change its requirements besides.
    std::erase_if(fixes,
                  [&drift](const Fix& fix) { return drift->fix.verified && fix.installation; });
    fixes.insert(fixes.begin(), drift->fix);
  }
  diagnosed.finding.fixes = std::move(fixes);
  if (drift) return WantedForDrift(environment, *drift);
  AddTriedBuilds(searches, diagnosed);
  return WantedFor(context, searches, ranked);
}

}  // namespace symdb
