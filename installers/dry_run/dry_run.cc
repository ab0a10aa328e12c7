#include "installers/dry_run/dry_run.h"

#include <algorithm>
#include <filesystem>

#include "core/base/json_input.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "installers/dry_run/uv_files.h"
#include "installers/settings/surroundings.h"
#include "installers/steps/steps.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

using Texts = std::vector<std::string>;

// The first of them that is no part of the environment. Empty if there is none.
std::string OutsideProgram(const Environment& environment, Texts paths, std::string_view name) {
  const std::string folders = Variable("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    if (folder.starts_with('/')) paths.push_back(JoinPath(folder, name));
  }
  for (const std::string& path : paths) {
    std::error_code ignored;
    const std::string real = std::filesystem::canonical(path, ignored);
    if (CanRun(real) && !IsUnder(real, environment.prefix)) return real;
  }
  return "";
}

Status TroubleOf(std::string_view tool, const Shadow::Output& output) {
  const std::string_view line = Trim(Split(Trim(output.error), '\n').back());
  return absl::UnknownError(Cat(tool, " ended with status ", output.status,
                                line.empty() ? "" : ": ", WithoutSecrets(line)));
}

// The installation's own step, for the shadow. `program` takes the place of its first word.
StatusOr<Step> StepInShadow(const DryRun& run, Installation::Tool tool, const Shadow& shadow,
                            Step program) {
  Installation installation{.tool = tool,
                            .ecosystem = run.installation.ecosystem,
                            .python = shadow.prefix() + "/bin/python",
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

Texts UntrustedHosts(const HttpOptions& http) {
  Texts hosts;
  for (const auto& [host, route] : http.routes) {
    if (!route.verify) hosts.push_back(host);
  }
  return hosts;
}

StatusOr<Resolution> AskUv(const std::string& uv, const Shadow& shadow, const DryRun& run) {
  const Route& route = run.http.route;
  ASSIGN_OR_RETURN(Step step, StepInShadow(run, Installation::Tool::kUv, shadow, {uv}));
  ASSIGN_OR_RETURN(const Step files, WriteUvFiles(run, shadow));
  AddWords(step, files);
  // Its cache would keep the addresses, with any token in them.
  AddWords(step, {"--only-binary", ":all:", "--color", "never", "--cache-dir",
                  shadow.prefix() + "/cache"});
  Texts variables = {"UV_INSECURE_HOST=" + Join(UntrustedHosts(run.http), " "),
                     "SSL_CERT_FILE=" + route.certificates,
                     "SSL_CLIENT_CERT=" + route.client_certificate, "ALL_PROXY=" + route.proxy};
  std::erase_if(variables, [](const std::string& one) { return one.find('=') + 1 == one.size(); });
  ASSIGN_OR_RETURN(const Shadow::Output output, shadow.Run(step, variables));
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

// Addresses go in variables, since any user can read a command's arguments.
Texts PipVariables(const DryRun& run) {
  Texts indexes;
  Texts links;
  for (const WheelSource& source : run.wheels.general)
    (source.is_links ? links : indexes).push_back(source.url);
  const Route& route = run.http.route;
  return {"PIP_CONFIG_FILE=/dev/null",
          "PIP_FIND_LINKS=" + Join(links, " "),
          "PIP_TRUSTED_HOST=" + Join(UntrustedHosts(run.http), " "),
          "PIP_CERT=" + route.certificates,
          "PIP_CLIENT_CERT=" + route.client_certificate,
          "PIP_PROXY=" + route.proxy,
          indexes.empty() ? "PIP_NO_INDEX=1" : "PIP_INDEX_URL=" + indexes[0],
          "PIP_EXTRA_INDEX_URL=" + Join(indexes, " ")};
}

StatusOr<Resolution> AskPip(const std::string& python, const Shadow& shadow, const DryRun& run) {
  if (!TiedPackages(run).empty())
    return absl::NotFoundError(
        "there is no uv outside the environment, and pip would ask every index for every package");
  const std::string own = OutsideProgram(run.environment, {}, "pip");
  const Step pip = own.empty() ? Step{python, "-I", "-m", "pip"} : Step{own};
  Step asked = pip;
  asked.emplace_back("--version");
  ASSIGN_OR_RETURN(const Shadow::Output version, shadow.Run(asked, {}));
  // An earlier one downloads each wheel whole, even in a dry run.
  const std::vector<std::string_view> said = Words(version.out);
  if (said.size() < 2 || CompareVersions(Ecosystem::kWheel, said[1], "25.3") < 0)
    return absl::NotFoundError("there is no uv, and no pip 25.3 or later, outside the environment");

  ASSIGN_OR_RETURN(Step step, StepInShadow(run, Installation::Tool::kPip, shadow, pip));
  AddWords(step, {"--quiet", "--report", "-", "--only-binary", ":all:", "--no-input",
                  "--no-cache-dir", "--disable-pip-version-check"});
  ASSIGN_OR_RETURN(Shadow::Output output, shadow.Run(step, PipVariables(run)));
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
  const std::string python =
      OutsideProgram(environment, {environment.python}, environment.PythonName());
  if (python.empty())
    return absl::NotFoundError(
        Cat("there is no ", environment.PythonName(), " outside the environment"));
  ASSIGN_OR_RETURN(const Shadow shadow, Shadow::OfVenv(environment, python));
  const std::string uv = OutsideProgram(environment, {Variable("UV")}, "uv");
  return uv.empty() ? AskPip(python, shadow, run) : AskUv(uv, shadow, run);
}

std::string MambaSettings(const DryRun& run) {
  const Route& route = run.http.route;
  Texts channels;
  std::ranges::transform(run.channels, std::back_inserter(channels), QuotedSetting);
  std::string text =
      Cat("channels: [", Join(channels, ", "), "]\nadd_pip_as_python_dependency: false\n");
  if (!route.verify || !route.certificates.empty())
    Append(text, "ssl_verify: ", QuotedSetting(route.verify ? route.certificates : "false"), '\n');
  return text;
}

StatusOr<Resolution> AskMamba(const DryRun& run) {
  std::string mamba = OutsideProgram(run.environment, {Variable("MAMBA_EXE")}, "micromamba");
  if (mamba.empty()) mamba = OutsideProgram(run.environment, {}, "mamba");
  if (mamba.empty())
    return absl::NotFoundError("there is no micromamba or mamba outside the environment");
  ASSIGN_OR_RETURN(const Shadow shadow, Shadow::OfCondaPrefix(run.environment));
  ASSIGN_OR_RETURN(const std::string settings, shadow.Write("settings.yml", MambaSettings(run)));
  ASSIGN_OR_RETURN(Step step, StepInShadow(run, Installation::Tool::kMamba, shadow, {mamba}));
  AddWords(step, {"--json", "--yes", "--rc-file", settings});
  // Its cache would keep an address with its token.
  const auto may_hold_secret = [](const std::string& channel) {
    return PublicAddress(channel) != channel;
  };
  Texts variables;
  if (std::ranges::any_of(run.channels, may_hold_secret))
    variables.push_back(Cat("CONDA_PKGS_DIRS=", shadow.prefix(), "/pkgs"));
  ASSIGN_OR_RETURN(const Shadow::Output output, shadow.Run(step, variables));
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
