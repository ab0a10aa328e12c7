#include "diagnose/fixes/plan.h"

#include <algorithm>

#include "core/records/home.h"
#include "diagnose/fixes/candidates.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/requirements.h"
#include "judge/system.h"

namespace symdb {
namespace {

bool Allows(const Environment& environment, const Build& build, const Build& other) {
  return std::ranges::all_of(
      RequirementsThatHold(build.info().ecosystem, build.contents->dependencies,
                           environment.ForMarkers()),
      [&](const Requirement& one) {
        return one.name != other.info().name || one.Allows(other.info());
      });
}

bool FitsPlan(const Environment& environment, const Build& build, std::span<const Build> plan) {
  return std::ranges::all_of(plan, [&](const Build& other) {
    return Allows(environment, build, other) && Allows(environment, other, build);
  });
}

// A wheel that merely ships a library of the system's is no reason to install that wheel.
bool MayBeAdded(const Environment& environment, const ArtifactInfo& holder, Ecosystem ecosystem,
                const std::string& library) {
  if (holder.ecosystem != ecosystem) return false;
  if (environment.Find(holder.ecosystem, holder.name) != nullptr) return true;
  if (library.empty() ||
      KindOfLibrary(environment.host.platform.os, library) != LibraryKind::kOrdinary)
    return false;
  return ecosystem == Ecosystem::kConda || !HasSystemPackage(library);
}

}  // namespace

bool IsPlanned(std::span<const Build> plan, std::string_view name) {
  return std::ranges::any_of(plan,
                             [name](const Build& build) { return build.info().name == name; });
}

std::vector<Conflict> ConflictsOf(const Inspection& inspection, std::span<const Build> plan) {
  Status unused;  // No table is read.
  Tree tree = Tree::Over(inspection.tree);
  Environment environment = inspection.environment;
  for (const Build& build : plan) Stage(inspection.index, build, tree, environment, unused);
  environment.FollowExtras();
  std::vector<Conflict> conflicts;
  for (const InstalledPackage& package : environment.packages) {
    std::vector<Requirement> requirements = environment.RequirementsOf(package);
    const size_t needed =
        requirements.size();  // The constraints after them need nothing installed.
    std::ranges::move(
        RequirementsThatHold(package.info.ecosystem, package.constraints, environment.ForMarkers()),
        std::back_inserter(requirements));
    for (size_t i = 0; i < requirements.size(); ++i) {
      const Requirement& one = requirements[i];
      const bool own = IsPlanned(plan, package.info.name);
      if (!own && !IsPlanned(plan, one.name)) continue;
      const InstalledPackage* target = environment.Find(one.ecosystem, one.name);
      const bool broken = target != nullptr
                              ? target->info.name == one.name && !one.Allows(target->info)
                              : i < needed;
      if (!broken) continue;
      conflicts.push_back({{package.Ref(), one.WithoutMarker(), target != nullptr},
                           {one.ecosystem, own ? one.name : package.info.name}});
    }
  }
  return conflicts;
}

Status AddCompanions(const Inspection& inspection, std::vector<Build>& plan) {
  constexpr size_t kMostCompanions = 24;
  std::set<std::string> tried = {plan[0].info().name};
  for (size_t known = 0; std::exchange(known, plan.size()) < plan.size();) {
    for (const Conflict& conflict : ConflictsOf(inspection, plan)) {
      const PackageRef& other = conflict.other;
      if (plan.size() == kMostCompanions || other.ecosystem != plan[0].info().ecosystem ||
          !tried.insert(other.name).second)
        continue;
      ASSIGN_OR_RETURN(const std::vector<Build> builds,
                       CandidateBuilds(inspection, other.ecosystem, other.name));
      const auto suitable = std::ranges::find_if(builds, [&](const Build& build) {
        return FitsPlan(inspection.environment, build, plan);
      });
      if (suitable != builds.end()) plan.push_back(*suitable);
    }
  }
  return OkStatus();
}

StatusOr<std::vector<ArtifactInfo>> AddResolved(const Inspection& inspection,
                                                std::span<const ArtifactInfo> changes,
                                                std::vector<Build>& plan) {
  std::vector<ArtifactInfo> unindexed;
  for (const ArtifactInfo& change : changes) {
    if (IsPlanned(plan, change.name)) continue;
    ASSIGN_OR_RETURN(const std::vector<Build> builds,
                     CandidateBuilds(inspection, change.ecosystem, change.name));
    const auto same = std::ranges::find_if(builds, [&change](const Build& build) {
      return !build.other_python &&
             CompareVersions(change.ecosystem, build.info().version, change.version) == 0 &&
             (change.build.empty() || build.info().build == change.build);
    });
    if (same != builds.end()) {
      plan.push_back(*same);
    } else {
      unindexed.push_back(change);
    }
  }
  return unindexed;
}

StatusOr<std::vector<Build>> SuppliersOf(const Inspection& inspection, std::span<const Build> plan,
                                         const RejectedBuild& problem) {
  std::vector<ArtifactPtr> holders;
  if (!problem.symbol.empty()) {
    ASSIGN_OR_RETURN(
        std::vector<Match> matches,
        LoadableExports(inspection.index, inspection.SamePlatform(), {problem.symbol}));
    std::erase_if(matches, [](const Match& match) { return IsVendored(match.path); });
    holders = BuildsOf(matches);
  } else if (!problem.library.empty()) {
    ASSIGN_OR_RETURN(holders,
                     BuildsHolding(inspection.index, inspection.SamePlatform(), problem.library));
  }
  const Ecosystem ecosystem = plan[0].info().ecosystem;
  // An installed package comes before a new one.
  std::set<std::pair<bool, std::string>> names;
  for (const ArtifactPtr& holder : holders) {
    if (!IsPlanned(plan, holder->name) &&
        MayBeAdded(inspection.environment, *holder, ecosystem, problem.library))
      names.emplace(inspection.environment.Find(ecosystem, holder->name) == nullptr, holder->name);
  }
  std::vector<Build> suppliers;
  for (const auto& [is_new, name] : names) {
    ASSIGN_OR_RETURN(const std::vector<Build> builds, CandidateBuilds(inspection, ecosystem, name));
    std::ranges::copy_if(builds, std::back_inserter(suppliers), [&](const Build& build) {
      return std::ranges::count(holders, build.info().sha256, &ArtifactInfo::sha256) > 0 &&
             FitsPlan(inspection.environment, build, plan);
    });
  }
  return suppliers;
}

StatusOr<bool> SuppliesAll(const Inspection& inspection, const Build& build,
                           const std::string& file, std::span<const std::string> symbols) {
  std::set<std::string, std::less<>> wanted(symbols.begin(), symbols.end());
  const InstalledPackage* installed = inspection.environment.Find(PackageRef::Of(build.info()));
  const ObjectFile* consumer = inspection.tree.Object(file);
  if (installed != nullptr && consumer != nullptr && consumer->sound()) {
    for (const RecordedFile& library : installed->libraries) {
      if (!NeedsLibrary(consumer->binary(), library.path)) continue;
      const ObjectFile* provider = inspection.tree.Object(library.path);
      for (const Symbol& symbol : consumer->binary().table->symbols(Side::kImport)) {
        // A library may carry instances of the standard library's templates by chance.
        const bool own = symbol.attributes.origin.empty() ||
                         inspection.environment.LoadName(symbol.attributes.origin) ==
                             inspection.environment.LoadName(library.path);
        if (own && symbol.attributes.traits.binding != Binding::kWeak && provider != nullptr &&
            provider->Exports(symbol.name))
          wanted.emplace(symbol.name);
      }
    }
  }
  Status status;
  for (Binary binary : build.contents->binaries) {
    if (wanted.empty() || binary.kind != BinaryKind::kShared) continue;
    ASSIGN_OR_RETURN(SymbolTable table,
                     inspection.index.TableForLoading(build.info(), binary, status));
    binary.table = std::make_shared<const SymbolTable>(std::move(table));
    const ObjectFile library(std::move(binary));
    std::erase_if(wanted, [&library](const std::string& name) { return library.Exports(name); });
  }
  RETURN_IF_ERROR(status);
  return wanted.empty();
}

}  // namespace symdb
