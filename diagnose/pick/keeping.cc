#include "diagnose/pick/keeping.h"

#include "diagnose/fixes/declared_places.h"
#include "diagnose/fixes/installation.h"
#include "installers/steps/steps.h"

namespace symdb {

std::vector<Step> StepsToKeep(std::span<const PickResult::Pin> pins, const Environment& environment,
                              const std::function<void(Installation&)>& fill_in_sources) {
  const bool has_tool = environment.project && environment.project->HasTool();
  const bool is_installed = !environment.packages.empty();
  Request request{.solves = true};
  Fix fix{.remedy = Advice::kGetOtherRelease, .project = environment.project};
  for (const PickResult::Pin& pin : pins) {
    const PackageRef& package = pin.package;
    const ArtifactInfo info{
        .ecosystem = package.ecosystem, .name = package.name, .version = package.version};
    // The lock holds the other versions, and the project's own ranges for them stay as they are.
    const bool is_recorded = pin.is_tied ||
                             environment.ProjectRequirementAgainst(info) != nullptr ||
                             environment.DeclarationsOf(info.ecosystem, info.name).empty();
    if (has_tool ? !is_recorded : pin.installed == package.version) continue;
    request.builds.push_back({info});
    if (has_tool) fix.requirements.push_back(ExactRequirement({info}, /*with_build=*/false));
  }
  if (request.builds.empty() || (!has_tool && !is_installed)) return {};
  fix.installation = PlanInstallation(environment, std::move(request));
  if (!fix.installation || (has_tool && !fix.installation->project)) return {};
  if (!is_installed) fix.installation->prefix.clear();
  fill_in_sources(*fix.installation);
  Finding finding{.system = environment.Describe(), .fixes = {fix}};
  AddDeclaredPlaces(environment, finding);
  AddSteps(finding, finding.fixes[0]);
  return finding.fixes[0].steps;
}

}  // namespace symdb
