#include "diagnose/fixes/plan.h"

#include <algorithm>

#include "diagnose/fixes/candidates.h"

namespace symdb {
namespace {

bool Allows(const Build& build, const Build& other) {
  return std::ranges::all_of(
      ParseRequirements(build.info().ecosystem, build.contents->dependencies),
      [&](const Requirement& one) {
        return one.name != other.info().name || one.Allows(other.info());
      });
}

}  // namespace

std::vector<Conflict> ConflictsOf(const Inspection& inspection, std::span<const Build> plan) {
  Status unused;  // No table is read.
  Tree tree = Tree::Over(inspection.tree);
  Environment environment = inspection.environment;
  for (const Build& build : plan) Stage(inspection.index, build, tree, environment, unused);
  const auto is_changed = [&](const std::string& name) {
    return std::ranges::any_of(plan, [&](const Build& build) { return build.info().name == name; });
  };
  std::vector<Conflict> conflicts;
  for (const InstalledPackage& package : environment.packages) {
    std::vector<Requirement> requirements = environment.RequirementsOf(package);
    const size_t needed =
        requirements.size();  // The constraints after them need nothing installed.
    std::ranges::move(ParseRequirements(package.info.ecosystem, package.constraints),
                      std::back_inserter(requirements));
    for (size_t i = 0; i < requirements.size(); ++i) {
      const Requirement& one = requirements[i];
      const bool own = is_changed(package.info.name);
      if (!own && !is_changed(one.name)) continue;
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
  while (plan.size() < kMostCompanions) {
    const std::vector<Conflict> conflicts = ConflictsOf(inspection, plan);
    const auto open = std::ranges::find_if(conflicts, [&](const Conflict& one) {
      return one.other.ecosystem == plan[0].info().ecosystem && !tried.contains(one.other.name);
    });
    if (open == conflicts.end()) break;
    tried.insert(open->other.name);
    ASSIGN_OR_RETURN(const std::vector<Build> builds,
                     CandidateBuilds(inspection, open->other.ecosystem, open->other.name));
    const auto suitable = std::ranges::find_if(builds, [&plan](const Build& build) {
      return std::ranges::all_of(
          plan, [&](const Build& other) { return Allows(build, other) && Allows(other, build); });
    });
    if (suitable != builds.end()) plan.push_back(*suitable);
  }
  return OkStatus();
}

}  // namespace symdb
