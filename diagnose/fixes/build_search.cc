#include "diagnose/fixes/build_search.h"

#include <algorithm>

#include "core/base/sort_stably.h"
#include "diagnose/fixes/candidates.h"
#include "diagnose/fixes/offer.h"
#include "diagnose/fixes/pairing.h"

namespace symdb {
namespace {

class BuildSearch {
 public:
  BuildSearch(const SearchContext& context, bool as_provider, const std::set<std::string>& kept)
      : context_(context),
        inspection_(context.inspection),
        finding_(context.diagnosed.finding),
        trials_(context.diagnosed.conclusion.trials),
        as_provider_(as_provider),
        kept_(kept) {}

  StatusOr<SearchOutcome> Run(const PackageRef& package) {
    constexpr size_t kMostLeads = 12;
    ASSIGN_OR_RETURN(std::vector<Build> leads, Leads(package));
    RETURN_IF_ERROR(PutBestPairsFirst(leads));
    leads.resize(std::min(leads.size(), kMostLeads));
    for (const Build& lead : leads) {
      const bool last_resort =
          IsPreRelease(package.ecosystem, lead.info().version) &&
          !TakesPreReleases(inspection_.environment, package.ecosystem, package.name);
      if (HasSoundPlan() || (last_resort && !outcome_.plans.empty())) break;
      ASSIGN_OR_RETURN(const bool may_add, MayAddPlan(lead));
      if (may_add) RETURN_IF_ERROR(TryLead(lead));
    }
    DropForcedTwin();
    return std::move(outcome_);
  }

 private:
  StatusOr<std::vector<Build>> Leads(const PackageRef& package) {
    ASSIGN_OR_RETURN(std::vector<Build> builds,
                     CandidateBuilds(inspection_, package.ecosystem, package.name));
    if (!as_provider_ || trials_.choice == Trials::Builds::kAny) return builds;
    std::erase_if(builds, [this](const Build& build) {
      const bool lacks_it =
          std::ranges::count(trials_.builds, build.info().sha256, &ArtifactInfo::sha256) == 0;
      if (lacks_it && !build.other_python && !build.other_source)
        outcome_.probes.push_back({build.info().version});
      return lacks_it;
    });
    if (trials_.choice == Trials::Builds::kOldest) std::ranges::sort(builds, {}, &Build::rank);
    return builds;
  }

  // A build that merely links comes after those that were made for each other.
  Status PutBestPairsFirst(std::vector<Build>& leads) const {
    std::map<const ArtifactInfo*, int> ranks;
    for (const Build& lead : leads) {
      ASSIGN_OR_RETURN(const std::optional<bool> is_pair,
                       AreMadeForEachOther(inspection_, finding_, {&lead, 1}));
      if (is_pair) ranks[&lead.info()] = *is_pair ? -1 : 1;
    }
    SortStably(leads, {}, [&ranks](const Build& lead) { return ranks[&lead.info()]; });
    // Of two that were made for one series, the later knows its later patches.
    const auto end_of_pairs = std::ranges::find_if(
        leads, [&ranks](const Build& lead) { return ranks[&lead.info()] >= 0; });
    const auto newest =
        std::ranges::max_element(leads.begin(), end_of_pairs, [](const Build& a, const Build& b) {
          return CompareVersions(a.info().ecosystem, a.info().version, b.info().version) < 0;
        });
    if (newest != end_of_pairs) std::rotate(leads.begin(), newest, newest + 1);
    return OkStatus();
  }

  bool Has(Plan::Kind kind) const {
    return std::ranges::count(outcome_.plans, kind, &Plan::kind) > 0;
  }

  bool HasSoundPlan() const {
    return std::ranges::any_of(outcome_.plans, [](const Plan& plan) {
      return plan.kind == Plan::Kind::kWhole && plan.resolves != false;
    });
  }

  // Once there is a plan of each lesser kind, only a whole one is worth a trial. Requirements alone
  // show which leads cannot give one.
  StatusOr<bool> MayAddPlan(const Build& lead) const {
    const auto is_refused = [](const Plan& plan) { return plan.resolves == false; };
    if (!Has(Plan::Kind::kOpen) || !Has(Plan::Kind::kForced) ||
        std::ranges::any_of(outcome_.plans, is_refused))
      return true;
    std::vector<Build> builds = {lead};
    RETURN_IF_ERROR(AddCompanions(inspection_, builds));
    return ConflictsOf(inspection_, builds).empty();
  }

  // In a list of pins, it would be the same line as the plan that leaves the rest to the installer.
  void DropForcedTwin() {
    std::vector<Plan>& plans = outcome_.plans;
    const auto open = std::ranges::find(plans, Plan::Kind::kOpen, &Plan::kind);
    if (open == plans.end() || !inspection_.environment.IsImagined()) return;
    std::erase_if(plans, [lead = open->builds[0].info().sha256](const Plan& plan) {
      return plan.kind == Plan::Kind::kForced && plan.builds.size() == 1 &&
             plan.builds[0].info().sha256 == lead;
    });
  }

  bool ChangesKept(const Plan& plan) const {
    return std::ranges::any_of(
        kept_, [&plan](const std::string& name) { return IsPlanned(plan.builds, name); });
  }

  void Keep(Plan plan, Plan::Kind kind) {
    if (ChangesKept(plan)) return;
    // The user's own index may lack a build that symdb's has.
    if (plan.resolves == true)
      std::erase_if(outcome_.plans, [](const Plan& one) { return one.resolves == false; });
    if (Has(kind)) return;
    plan.kind = kind;
    outcome_.plans.push_back(std::move(plan));
  }

  Status Test(Plan& plan) const {
    plan.conflicts = ConflictsOf(inspection_, plan.builds);
    ASSIGN_OR_RETURN(plan.is_made_for_each_other,
                     AreMadeForEachOther(inspection_, finding_, plan.builds));
    ASSIGN_OR_RETURN(plan.result, context_.trial.Try(plan.builds));
    return OkStatus();
  }

  // Curing one failure may uncover another, which a build of another package cures.
  Status CureWhatIsUncovered(Plan& plan) {
    constexpr size_t kMostSuppliers = 3;
    using enum TrialResult::Kind;
    while (plan.result.kind == kBreaksAnother || plan.result.kind == kLeavesAnother) {
      const RejectedBuild problem = plan.result.problem;
      ASSIGN_OR_RETURN(std::vector<Build> suppliers,
                       SuppliersOf(inspection_, plan.builds, problem));
      suppliers.resize(std::min(suppliers.size(), kMostSuppliers));
      std::optional<Plan> best;
      for (const Build& supplier : suppliers) {
        if (spare_trials_-- <= 0) break;
        Plan larger = plan;
        larger.builds.push_back(supplier);
        RETURN_IF_ERROR(AddCompanions(inspection_, larger.builds));
        RETURN_IF_ERROR(Test(larger));
        const RejectedBuild& next = larger.result.problem;
        const bool moved = next.symbol != problem.symbol || next.library != problem.library;
        if (moved && larger.result.kind <= plan.result.kind &&
            (!best || larger.result.kind < best->result.kind))
          best = std::move(larger);
        if (best && best->result.kind == kLoads) break;
      }
      if (!best) break;
      plan = *std::move(best);
    }
    return OkStatus();
  }

  // An installer can settle a conflict by changing the other package, unless the finding is about
  // that one, or it is Python itself.
  bool CanBeLeftToInstaller(const Conflict& conflict) const {
    const std::string& name = conflict.other.name;
    const auto is_it = [&name](const std::optional<PackageRef>& package) {
      return package && package->name == name;
    };
    if (name == "python" || name == "python_abi" || kept_.contains(name)) return false;
    if (const InstalledPackage* other = inspection_.environment.Find(conflict.other);
        other != nullptr && other->info.ecosystem != conflict.other.ecosystem)
      return false;
    if (as_provider_) return !is_it(finding_.consumer_package);
    return std::ranges::none_of(trials_.providers, is_it);
  }

  // Whether the lead is worth offering, though the plan as it stands breaks requirements.
  StatusOr<bool> WantsOnlyCompanions(const Plan& plan) const {
    const auto can_be_left = [this](const Conflict& one) { return CanBeLeftToInstaller(one); };
    if (plan.conflicts.empty() || !std::ranges::all_of(plan.conflicts, can_be_left)) return false;
    if (plan.result.cures()) return true;
    const bool explained = std::ranges::any_of(plan.conflicts, [&plan](const Conflict& one) {
      return one.broken.package.name == plan.result.failing_package;
    });
    if (!as_provider_ || !explained || plan.result.kind == TrialResult::Kind::kPersists ||
        (finding_.symbols.empty() && trials_.choice == Trials::Builds::kAny))
      return false;
    return SuppliesAll(inspection_, plan.builds[0], finding_.consumer.path, finding_.symbols);
  }

  StatusOr<std::optional<Resolution>> DryRun(const Plan& plan) const {
    ASSIGN_OR_RETURN(Request request, RequestOf(inspection_, plan));
    const Installation installation{.ecosystem = plan.builds[0].info().ecosystem,
                                    .builds = std::move(request.builds),
                                    .dependants = std::move(request.dependants)};
    return inspection_.solver.Resolve(inspection_.environment, installation);
  }

  // Puts the installer's own choice of companions in the model, as far as it is indexed.
  // Returns whether the lead is still worth having.
  StatusOr<bool> KeepOpenPlan(Plan alone) {
    ASSIGN_OR_RETURN(const std::optional<Resolution> resolution, DryRun(alone));
    if (resolution) alone.resolves = resolution->resolves;
    if (resolution && !resolution->resolves) return false;
    if (resolution) {
      Plan resolved = alone;
      ASSIGN_OR_RETURN(alone.unindexed,
                       AddResolved(inspection_, resolution->changes, resolved.builds));
      if (alone.unindexed.empty()) {
        RETURN_IF_ERROR(Test(resolved));
        if (resolved.result.cures()) RETURN_IF_ERROR(KeepTested(resolved));
        return resolved.result.cures();
      }
    }
    Keep(std::move(alone), Plan::Kind::kOpen);
    return true;
  }

  Status KeepTested(Plan& plan) {
    if (plan.conflicts.empty() && !plan.resolves) {
      ASSIGN_OR_RETURN(const std::optional<Resolution> resolution, DryRun(plan));
      if (resolution) plan.resolves = resolution->resolves;
    }
    Keep(plan, plan.conflicts.empty() ? Plan::Kind::kWhole : Plan::Kind::kForced);
    return OkStatus();
  }

  Status TryLead(const Build& lead) {
    Plan alone{.builds = {lead}};
    RETURN_IF_ERROR(Test(alone));
    const InstalledPackage* installed = inspection_.environment.Find(PackageRef::Of(lead.info()));
    // A wheel of the installed version may be the very file, and then its companions are the fix.
    const bool maybe_installed = lead.info().ecosystem == Ecosystem::kWheel &&
                                 installed != nullptr &&
                                 installed->info.version == lead.info().version;
    Plan full = alone;
    if (!alone.conflicts.empty() && (!maybe_installed || alone.result.cures()))
      RETURN_IF_ERROR(AddCompanions(inspection_, full.builds));
    if (ChangesKept(full)) full = alone;
    if (full.builds.size() > 1) RETURN_IF_ERROR(Test(full));
    RETURN_IF_ERROR(CureWhatIsUncovered(full));

    const bool whole = full.result.cures() && full.conflicts.empty();
    bool open = false;
    if (!whole && !maybe_installed) {
      ASSIGN_OR_RETURN(open, WantsOnlyCompanions(alone));
    }
    if (whole) RETURN_IF_ERROR(KeepTested(full));
    // By the installer, or with the companions that it would bring.
    bool refused = full.resolves == false;
    if (open && !Has(Plan::Kind::kOpen)) {
      ASSIGN_OR_RETURN(open, KeepOpenPlan(alone));
      refused = !open;
    }
    Plan& smallest = alone.result.kind <= full.result.kind ? alone : full;
    if (smallest.result.cures() && !smallest.conflicts.empty())
      RETURN_IF_ERROR(KeepTested(smallest));

    Probe probe{lead.info().version, Probe::Verdict::kCures};
    if (!open && !smallest.result.cures()) {
      outcome_.rejected.push_back(smallest.result.problem);
      const bool persists = smallest.result.kind == TrialResult::Kind::kPersists;
      probe.verdict = persists ? Probe::Verdict::kShort : Probe::Verdict::kPast;
    }
    if (refused) probe.verdict = Probe::Verdict::kPast;
    if (!lead.other_python && !lead.other_source) outcome_.probes.push_back(std::move(probe));
    return OkStatus();
  }

  const SearchContext& context_;
  const Inspection& inspection_;
  const Finding& finding_;
  const Trials& trials_;
  const bool as_provider_;
  const std::set<std::string>& kept_;
  int spare_trials_ = 12;  // For failures that a lead uncovers.
  SearchOutcome outcome_;
};

}  // namespace

StatusOr<SearchOutcome> SearchBuilds(const SearchContext& context, const PackageRef& package,
                                     bool as_provider, const std::set<std::string>& kept) {
  return BuildSearch(context, as_provider, kept).Run(package);
}

}  // namespace symdb
