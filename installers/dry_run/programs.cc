#include "installers/dry_run/programs.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "installers/dry_run/uv_files.h"
#include "installers/settings/surroundings.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

using Texts = std::vector<std::string>;

Texts UntrustedHosts(const HttpOptions& http) {
  Texts hosts;
  for (const auto& [host, route] : http.routes) {
    if (!route.verify) hosts.push_back(host);
  }
  return hosts;
}

// Addresses go in variables, since any user can read a command's arguments.
Texts PipVariables(const DryRun& run) {
  Texts indexes;
  Texts links;
  for (const WheelSource& source : run.wheels.general)
    (source.is_links ? links : indexes).push_back(source.url);
  const Route& route = run.http.route;
  return {Cat("PIP_CONFIG_FILE=", kNullFile),
          "PIP_FIND_LINKS=" + Join(links, " "),
          "PIP_TRUSTED_HOST=" + Join(UntrustedHosts(run.http), " "),
          "PIP_CERT=" + route.certificates,
          "PIP_CLIENT_CERT=" + route.client_certificate,
          "PIP_PROXY=" + route.proxy,
          indexes.empty() ? "PIP_NO_INDEX=1" : "PIP_INDEX_URL=" + indexes[0],
          "PIP_EXTRA_INDEX_URL=" + Join(indexes, " ")};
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

}  // namespace

std::string OutsideProgram(const Environment& environment, Texts paths, std::string_view name) {
  for (const std::string& folder : FoldersOfList(EnvironmentVariable("PATH")))
    paths.push_back(Cat(JoinPath(folder, name), kProgramSuffix));
  for (const std::string& path : paths) {
    std::string real = RealPathOf(path);
    if (CanRun(real) && !IsUnder(real, environment.prefix)) return real;
  }
  return "";
}

std::string OutsidePython(const Environment& environment, bool needs_own_version) {
  if (!kIsWindows)
    return OutsideProgram(environment, {environment.python},
                          needs_own_version ? environment.PythonName() : "python3");
  // There each is called python.exe, and the DLL beside it has the version in its name.
  const std::string library = needs_own_version ? environment.PythonDllName() : "python3.dll";
  Texts folders = FoldersOfList(EnvironmentVariable("PATH"));
  if (!environment.is_elsewhere && !environment.host.program.empty())
    folders.emplace(folders.begin(), DirName(environment.host.program));
  for (const std::string& folder : folders) {
    std::string real = RealPathOf(folder + "/python.exe");
    if (!real.empty() && Exists(JoinPath(folder, library)) && !IsUnder(real, environment.prefix))
      return real;
  }
  return "";
}

Status TroubleOf(std::string_view tool, const Shadow::Output& output) {
  const std::string_view line = Trim(Split(Trim(output.error), '\n').back());
  return absl::UnknownError(Cat(tool, " ended with status ", output.status,
                                line.empty() ? "" : ": ", WithoutSecrets(line)));
}

std::string FindUv(const Environment& environment) {
  return OutsideProgram(environment, {EnvironmentVariable("UV")}, "uv");
}

StatusOr<Step> FindPip(const DryRun& run, const Shadow& shadow, const std::string& python) {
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
  return pip;
}

StatusOr<std::string> FindMamba(const Environment& environment) {
  std::string mamba = OutsideProgram(environment, {EnvironmentVariable("MAMBA_EXE")}, "micromamba");
  if (mamba.empty()) mamba = OutsideProgram(environment, {}, "mamba");
  if (mamba.empty())
    return absl::NotFoundError("there is no micromamba or mamba outside the environment");
  return mamba;
}

std::string MacosOf(const Host& host) { return host.macos.is_known() ? host.macos.Text() : "99.0"; }

StatusOr<Shadow::Output> RunUv(const DryRun& run, const Shadow& shadow, Step step) {
  const Route& route = run.http.route;
  ASSIGN_OR_RETURN(const Step files, WriteUvFiles(run, shadow, step[2] == "compile"));
  AddWords(step, files);
  // Its cache would keep the addresses, with any token in them.
  AddWords(step, {"--only-binary", ":all:", "--color", "never", "--cache-dir",
                  shadow.prefix() + "/cache"});
  Texts variables = {"UV_INSECURE_HOST=" + Join(UntrustedHosts(run.http), " "),
                     "SSL_CERT_FILE=" + route.certificates,
                     "SSL_CLIENT_CERT=" + route.client_certificate, "ALL_PROXY=" + route.proxy};
  std::erase_if(variables, [](const std::string& one) { return one.find('=') + 1 == one.size(); });
  if (run.environment.host.platform.os == Os::kMacos)
    variables.push_back("MACOSX_DEPLOYMENT_TARGET=" + MacosOf(run.environment.host));
  return shadow.Run(step, variables);
}

StatusOr<Shadow::Output> RunPip(const DryRun& run, const Shadow& shadow, Step step) {
  AddWords(step, {"--quiet", "--report", "-", "--only-binary", ":all:", "--no-input",
                  "--no-cache-dir", "--disable-pip-version-check"});
  return shadow.Run(step, PipVariables(run));
}

StatusOr<Shadow::Output> RunMamba(const DryRun& run, const Shadow& shadow, Step step,
                                  Texts variables) {
  ASSIGN_OR_RETURN(const std::string settings, shadow.Write("settings.yml", MambaSettings(run)));
  AddWords(step, {"--json", "--yes", "--rc-file", settings});
  // Its cache would keep an address with its token.
  const auto may_hold_secret = [](const std::string& channel) {
    return PublicAddress(channel) != channel;
  };
  if (std::ranges::any_of(run.channels, may_hold_secret))
    variables.push_back(Cat("CONDA_PKGS_DIRS=", shadow.prefix(), "/pkgs"));
  return shadow.Run(step, variables);
}

}  // namespace symdb
