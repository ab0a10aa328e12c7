#include "cure/installer.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "diagnose/fixes/installation.h"
#include "installers/steps/steps.h"
#include "installers/steps/tools.h"

namespace symdb::cure {

std::string PythonIn(const Environment& real, const std::string& prefix) {
  const std::string_view folder = DirName(real.python) == real.prefix ? "" : kScriptsFolder;
  return JoinPath(JoinPath(prefix, folder), BaseName(real.python));
}

OwnInstaller::OwnInstaller(const Environment& real, Sources& sources)
    : plain_(real),
      is_pixis_(real.project && real.project->kind == Project::Kind::kPixi),
      sources_(sources) {
  plain_.project.reset();
  sources_.SetEnvironment(SummaryOfEnvironment(real));
  // conda and mamba are often shell functions, and uv may have started symdb.
  for (const char* name : {"CONDA_EXE", "MAMBA_EXE", "UV"}) {
    const std::string program = PortablePath(users_.Get(name));
    if (IsAbsolute(program)) users_.AppendFolder("PATH", std::string(DirName(program)));
  }
  users_.AppendFolder("PATH", JoinPath(real.prefix, kScriptsFolder));
}

// Another of the same kind will do if the environment's own is not there.
void OwnInstaller::ChooseProgram(Installation& installation) const {
  using enum Installation::Tool;
  const auto is_there = [&](Installation::Tool tool) {
    return (tool == kPip && installation.has_pip) ||
           !users_.FindProgram(std::string(Name(tool))).empty();
  };
  std::vector<Installation::Tool> tools = {installation.tool, kUv, kPip};
  if (installation.ecosystem == Ecosystem::kConda)
    tools = {installation.tool, kMicromamba, kMamba, kConda};
  if (const auto found = std::ranges::find_if(tools, is_there); found != tools.end())
    installation.tool = *found;
}

void OwnInstaller::FillInSources(Installation& installation) {
  if (installation.ecosystem == Ecosystem::kWheel) return sources_.wheels().FillIn(installation);
  // A new package comes from where the environment's Python did, unless the settings say more.
  if (sources_.conda().general().empty() || is_pixis_)
    installation.channel = sources_.conda().ChannelOf("python");
  sources_.conda().FillIn(installation);
}

bool OwnInstaller::HasOwnSource(const std::string& package) {
  const InstalledPackage* installed = plain_.Find(Ecosystem::kWheel, package);
  return (installed != nullptr && installed->is_direct) ||
         sources_.wheels().sources().by_package.contains(package);
}

std::optional<Installation> OwnInstaller::Plan(const Action& action, const std::string& prefix) {
  if (action.builds.empty()) return std::nullopt;
  std::optional<Installation> installation =
      PlanInstallation(plain_, {.builds = action.builds, .requirements = action.requirements});
  if (!installation || installation->for_user || !installation->target.empty()) return std::nullopt;
  ChooseProgram(*installation);
  FillInSources(*installation);
  for (PinnedBuild& pin : installation->builds) {
    if (is_pixis_ && pin.info.ecosystem == Ecosystem::kConda && !pin.source.address.empty())
      pin.source.is_configured = false;
  }
  installation->prefix = SystemPath(prefix);
  installation->python = SystemPath(
      plain_.kind == EnvironmentKind::kVenv ? PythonOfVenv(prefix) : PythonIn(plain_, prefix));
  installation->again = action.kind == Action::Kind::kReinstall;
  return installation;
}

std::vector<Step> OwnInstaller::StepsOf(const Action& action, const std::string& prefix,
                                        bool solves) {
  std::optional<Installation> installation = Plan(action, prefix);
  if (!installation) return {};
  const bool is_conda = installation->ecosystem == Ecosystem::kConda;
  if (action.kind == Action::Kind::kRemove) return RemovalSteps(*installation);
  installation->solves = solves || is_conda;
  std::vector<Step> steps = InstallSteps(*installation);
  if (!steps.empty())
    AddWords(steps.back(), is_conda ? Step{"--yes"} : Step{"--only-binary", ":all:"});
  return steps;
}

std::vector<Step> OwnInstaller::SolvingSteps(const Action& action, const std::string& prefix) {
  return StepsOf(action, prefix, /*solves=*/action.kind == Action::Kind::kInstall);
}

std::vector<Step> OwnInstaller::ExactSteps(const Action& done, const std::string& prefix) {
  if (done.kind != Action::Kind::kInstall) return StepsOf(done, prefix, /*solves=*/false);
  return StepsOf({.builds = BuildsTakenBy(done)}, prefix, /*solves=*/false);
}

ChildVariables OwnInstaller::VariablesFor(const std::string& prefix) const {
  ChildVariables variables = users_;
  for (const char* name : {"PYTHONPATH", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "FORCE_COLOR"})
    variables.Unset(name);
  for (const char* name : {"PYTHONNOUSERSITE", "PIP_NO_INPUT", "PIP_DISABLE_PIP_VERSION_CHECK",
                           "NO_COLOR", "POETRY_NO_INTERACTION"})
    variables.Set(name, "1");
  variables.Set("PIP_USER", "0");
  if (plain_.kind == EnvironmentKind::kVenv) variables.Set("VIRTUAL_ENV", SystemPath(prefix));
  if (prefix == plain_.prefix) return variables;
  variables.Set("PIP_COMPILE", "0");
  for (const char* name : {"CONDA_REGISTER_ENVS", "MAMBA_REGISTER_ENVS", "MAMBA_COMPILE_PYC"})
    variables.Set(name, "false");
  return variables;
}

}  // namespace symdb::cure
