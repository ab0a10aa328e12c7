#include "installers/dry_run/dry_run.h"

#include "core/base/json_input.h"
#include "core/base/path.h"
#include "installers/dry_run/programs.h"
#include "installers/steps/steps.h"

namespace symdb {
namespace {

// The installation's own step, for the shadow. `program` takes the place of its first word.
StatusOr<Step> StepInShadow(const DryRun& run, Installation::Tool tool, const Shadow& shadow,
                            Step program) {
  Installation installation{.tool = tool,
                            .ecosystem = run.installation.ecosystem,
                            .python = PythonOfVenv(shadow.prefix()),
                            .prefix = shadow.prefix(),
                            .has_pip = false,
                            .builds = run.installation.builds,
                            .solves = true,
                            .requirements = run.installation.requirements,
                            .dependants = run.installation.dependants};
  for (PinnedBuild& pin : installation.builds) pin.tag.clear();  // It would take a download.
  const std::vector<Step> steps = InstallSteps(installation);
  if (steps.size() != 1) return Invalid("a package has a name that no installer takes");
  program.insert(program.end(), steps[0].begin() + 1, steps[0].end());
  program.emplace_back("--dry-run");
  return program;
}

StatusOr<Resolution> AskUv(const std::string& uv, const Shadow& shadow, const DryRun& run) {
  ASSIGN_OR_RETURN(Step step, StepInShadow(run, Installation::Tool::kUv, shadow, {uv}));
  ASSIGN_OR_RETURN(const Shadow::Output output, RunUv(run, shadow, step));
  if (output.status != 0 && Contains(output.error, "No solution found")) return Resolution();
  if (output.status != 0) return TroubleOf("uv", output);
  Resolution resolution{.resolves = true};
  for (std::string_view line : Split(output.error, '\n')) {
    const size_t mark = line.find("==");
    if (!line.starts_with(" + ") || mark == std::string_view::npos) continue;
    resolution.changes.push_back({.name = NormalizeName(line.substr(3, mark - 3)),
                                  .version = std::string(Trim(line.substr(mark + 2)))});
  }
  return resolution;
}

StatusOr<Resolution> AskPip(const std::string& python, const Shadow& shadow, const DryRun& run) {
  ASSIGN_OR_RETURN(const Step pip, FindPip(run, shadow, python));
  ASSIGN_OR_RETURN(const Step step, StepInShadow(run, Installation::Tool::kPip, shadow, pip));
  ASSIGN_OR_RETURN(Shadow::Output output, RunPip(run, shadow, step));
  if (output.status != 0 && (Contains(output.error, "ResolutionImpossible") ||
                             Contains(output.error, "No matching distribution")))
    return Resolution();
  if (output.status != 0) return TroubleOf("pip", output);
  Resolution resolution{.resolves = true};
  ArtifactInfo change;
  RETURN_IF_ERROR(
      VisitJson(std::move(output.out), [&](std::string_view key, std::string_view value) {
        if (key == "install[].metadata.name") change.name = NormalizeName(value);
        if (key == "install[].metadata.version") change.version = value;
        if (key == "install[]") resolution.changes.push_back(std::exchange(change, {}));
      }));
  return resolution;
}

StatusOr<Resolution> AskForWheels(const DryRun& run) {
  const Environment& environment = run.environment;
  const std::string python = OutsidePython(environment, /*needs_own_version=*/true);
  if (python.empty())
    return absl::NotFoundError(
        Cat("there is no ", environment.PythonName(), " outside the environment"));
  ASSIGN_OR_RETURN(const Shadow shadow, Shadow::OfVenv(environment, python));
  const std::string uv = FindUv(environment);
  return uv.empty() ? AskPip(python, shadow, run) : AskUv(uv, shadow, run);
}

StatusOr<Resolution> AskMamba(const DryRun& run) {
  ASSIGN_OR_RETURN(const std::string mamba, FindMamba(run.environment));
  ASSIGN_OR_RETURN(const Shadow shadow, Shadow::OfCondaPrefix(run.environment));
  ASSIGN_OR_RETURN(const Step step, StepInShadow(run, Installation::Tool::kMamba, shadow, {mamba}));
  ASSIGN_OR_RETURN(const Shadow::Output output, RunMamba(run, shadow, step));
  if (output.status != 0 && Contains(output.out, "\"solver_problems\"")) return Resolution();
  if (output.status != 0) return TroubleOf(BaseName(mamba), output);
  Resolution resolution{.resolves = true};
  ArtifactInfo change{.ecosystem = Ecosystem::kConda};
  std::set<std::string> removed;
  RETURN_IF_ERROR(VisitJson(output.out, [&](std::string_view key, std::string_view value) {
    if (key == "actions.UNLINK[].name") removed.emplace(value);
    if (!ConsumePrefix(key, "actions.LINK[]")) return;
    if (key == ".name") change.name = value;
    if (key == ".version") change.version = value;
    if (key == ".build") change.build = value;
    if (key.empty())
      resolution.changes.push_back(std::exchange(change, {.ecosystem = Ecosystem::kConda}));
  }));
  // To drop a package that was named is no way to settle a conflict with it.
  for (const ArtifactInfo& one : resolution.changes) removed.erase(one.name);
  for (const std::string& dependant : run.installation.dependants)
    resolution.resolves &= !removed.contains(dependant);
  return resolution;
}

}  // namespace

StatusOr<Resolution> Rehearse(const DryRun& run) {
  return run.installation.ecosystem == Ecosystem::kConda ? AskMamba(run) : AskForWheels(run);
}

}  // namespace symdb
