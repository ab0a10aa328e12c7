#include "api/full/dry_run.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "api/full/shadow.h"
#include "core/base/add_once.h"
#include "core/base/json_input.h"
#include "core/base/path.h"
#include "core/packaging/url.h"
#include "diagnose/check/local_platform.h"
#include "diagnose/doctor.h"
#include "indexer/settings/surroundings.h"
#include "report/json_writer.h"

namespace symdb {
namespace {

using Texts = std::vector<std::string>;

// The addresses are given in full, so the installer's own settings must not add to them.
constexpr std::string_view kOwnSettings[] = {
    "PIP_",          "UV_INDEX",       "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS", "UV_CONFIG_FILE", "CONDA_CHANNELS",   "CONDA_PREFIX",
    "VIRTUAL_ENV",   "PYTHON",         "FORCE_COLOR"};

struct Question {
  const Environment& environment;
  const Texts& requirements;
  const SyncOptions& sources;
};

std::string RealPathOf(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

// The first of them that is no part of the environment. Empty if there is none.
std::string OutsideProgram(const Environment& environment, Texts paths, std::string_view name) {
  const std::string folders = Variable("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    if (folder.starts_with('/')) paths.push_back(JoinPath(folder, name));
  }
  for (const std::string& path : paths) {
    const std::string real = RealPathOf(path);
    if (access(real.c_str(), X_OK) == 0 && !IsUnder(real, environment.prefix)) return real;
  }
  return "";
}

Status TroubleOf(std::string_view tool, const Shadow::Output& output) {
  const std::vector<std::string_view> lines = Split(Trim(output.error), '\n');
  // The line may hold an address with its password.
  std::string line;
  for (const std::string_view word : Words(lines.back()))
    Append(line, ' ', WithoutCredentials(word));
  return absl::UnknownError(
      Cat(tool, " ended with status ", output.status, line.empty() ? "" : ":", line));
}

// Those that only some packages use come first.
Texts AllIndexes(const Question& question) {
  Texts indexes;
  for (const Requirement& one : ParseRequirements(Ecosystem::kWheel, question.requirements)) {
    const auto own = question.sources.wheels.own_indexes.find(one.name);
    if (own != question.sources.wheels.own_indexes.end() && !own->second.empty())
      AddOnce(indexes, own->second[0]);
  }
  for (const std::string& index : question.sources.wheels.indexes) AddOnce(indexes, index);
  for (const auto& [package, own] : question.sources.wheels.own_indexes) {
    for (const std::string& index : own) AddOnce(indexes, index);
  }
  // The settings may have an index's password, and the lock only its address.
  for (std::string& index : indexes) {
    const Texts& known = question.sources.http.sources;
    const auto same = std::ranges::find(known, ChannelName(index), ChannelName);
    if (same != known.end()) index = *same;
  }
  return indexes;
}

Texts UntrustedHosts(const HttpOptions& http) {
  Texts hosts;
  for (const auto& [host, route] : http.routes) {
    if (!route.verify) hosts.push_back(host);
  }
  return hosts;
}

// Addresses go in variables and files, since any user can read a command's arguments.
StatusOr<Resolution> AskUv(const std::string& uv, const Shadow& shadow, const Question& question) {
  const SyncOptions& sources = question.sources;
  const Route& route = sources.http.route;
  Texts indexes = AllIndexes(question);
  Texts command = {uv,
                   "pip",
                   "install",
                   "--dry-run",
                   "--no-config",
                   "--only-binary",
                   ":all:",
                   "--color",
                   "never",
                   "--python",
                   shadow.prefix() + "/bin/python"};
  Texts variables = {"UV_FIND_LINKS=" + Join(sources.wheels.find_links, ","),
                     Cat("UV_INDEX_STRATEGY=",
                         sources.wheels.first_index_only ? "first-index" : "unsafe-best-match"),
                     "UV_INSECURE_HOST=" + Join(UntrustedHosts(sources.http), " "),
                     "SSL_CERT_FILE=" + route.certificates,
                     "SSL_CLIENT_CERT=" + route.client_certificate,
                     "ALL_PROXY=" + route.proxy};
  if (indexes.empty()) {
    command.emplace_back("--no-index");
  } else {
    variables.push_back("UV_DEFAULT_INDEX=" + indexes.back());
    indexes.pop_back();
    variables.push_back("UV_INDEX=" + Join(indexes, " "));
  }
  std::erase_if(variables, [](const std::string& one) { return one.find('=') + 1 == one.size(); });
  command.emplace_back("--");
  command.insert(command.end(), question.requirements.begin(), question.requirements.end());
  ASSIGN_OR_RETURN(const Shadow::Output output, shadow.Run(command, kOwnSettings, variables));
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

StatusOr<Resolution> AskPip(const std::string& python, const Shadow& shadow,
                            const Question& question) {
  const SyncOptions& sources = question.sources;
  const Route& route = sources.http.route;
  const std::string own = OutsideProgram(question.environment, {}, "pip");
  Texts command = own.empty() ? Texts{python, "-I", "-m", "pip"} : Texts{own};
  Texts asked = command;
  asked.emplace_back("--version");
  ASSIGN_OR_RETURN(const Shadow::Output version, shadow.Run(asked, kOwnSettings, {}));
  // An earlier one downloads each wheel whole, even in a dry run.
  const std::vector<std::string_view> said = Words(version.out);
  if (said.size() < 2 || CompareVersions(Ecosystem::kWheel, said[1], "25.3") < 0)
    return absl::NotFoundError("there is no uv, and no pip 25.3 or later, outside the environment");

  const Texts indexes = AllIndexes(question);
  Texts variables = {"PIP_CONFIG_FILE=/dev/null",
                     "PIP_FIND_LINKS=" + Join(sources.wheels.find_links, " "),
                     "PIP_TRUSTED_HOST=" + Join(UntrustedHosts(sources.http), " "),
                     "PIP_CERT=" + route.certificates,
                     "PIP_CLIENT_CERT=" + route.client_certificate,
                     "PIP_PROXY=" + route.proxy,
                     indexes.empty() ? "PIP_NO_INDEX=1" : "PIP_INDEX_URL=" + indexes[0],
                     "PIP_EXTRA_INDEX_URL=" + Join(indexes, " ")};
  command.insert(command.end(), {"--python", shadow.prefix() + "/bin/python", "install",
                                 "--dry-run", "--quiet", "--report", "-", "--only-binary",
                                 ":all:", "--no-input", "--disable-pip-version-check", "--"});
  command.insert(command.end(), question.requirements.begin(), question.requirements.end());
  ASSIGN_OR_RETURN(Shadow::Output output, shadow.Run(command, kOwnSettings, variables));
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

StatusOr<Resolution> AskForWheels(const Question& question) {
  const Environment& environment = question.environment;
  const std::string python =
      OutsideProgram(environment, {environment.python}, environment.PythonName());
  if (python.empty())
    return absl::NotFoundError(
        Cat("there is no ", environment.PythonName(), " outside the environment"));
  const Shadow shadow;
  RETURN_IF_ERROR(shadow.FillAsVenv(environment, python));
  const std::string uv = OutsideProgram(environment, {Variable("UV")}, "uv");
  return uv.empty() ? AskPip(python, shadow, question) : AskUv(uv, shadow, question);
}

StatusOr<Resolution> AskMamba(const Question& question) {
  std::string mamba = OutsideProgram(question.environment, {Variable("MAMBA_EXE")}, "micromamba");
  if (mamba.empty()) mamba = OutsideProgram(question.environment, {}, "mamba");
  if (mamba.empty())
    return absl::NotFoundError("there is no micromamba or mamba outside the environment");
  const Shadow shadow;
  RETURN_IF_ERROR(shadow.FillAsCondaPrefix(question.environment));
  const Route& route = question.sources.http.route;
  JsonWriter settings;
  settings.Field("channels", question.sources.channels);
  settings.Field("add_pip_as_python_dependency", false);
  if (!route.verify || !route.certificates.empty())
    settings.Field("ssl_verify", route.verify ? route.certificates : "false");
  RETURN_IF_ERROR(shadow.Write("settings.yml", settings.Finish()));
  Texts command = {mamba,
                   "install",
                   "--dry-run",
                   "--json",
                   "--yes",
                   "--rc-file",
                   shadow.prefix() + "/settings.yml",
                   "-p",
                   shadow.prefix()};
  command.insert(command.end(), question.requirements.begin(), question.requirements.end());
  ASSIGN_OR_RETURN(const Shadow::Output output, shadow.Run(command, kOwnSettings, {}));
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
    if (key == ".url") change.source = ChannelName(DirName(value));
    if (key.empty())
      resolution.changes.push_back(std::exchange(change, {.ecosystem = Ecosystem::kConda}));
  }));
  // To drop a package that was named is no way to settle a conflict with it.
  for (const ArtifactInfo& one : resolution.changes) removed.erase(one.name);
  for (const std::string& requirement : question.requirements)
    resolution.resolves &= !removed.contains(requirement);
  return resolution;
}

}  // namespace

StatusOr<Resolution> DryRunSolver::Ask(const Environment& environment, Ecosystem ecosystem,
                                       const Texts& requirements) {
  LocalPlatform local;
  if (environment.host.platform != local.host().platform ||
      environment.host.glibc_minor != local.host().glibc_minor)
    return absl::NotFoundError("an installer here would choose for another system");
  const auto is_option = [](const std::string& text) {
    return text.starts_with('-') || Contains(text, "/") || Contains(text, "@");
  };
  if (std::ranges::any_of(requirements, is_option))
    return Invalid("a package has a name that no installer takes");
  PackageList list = base_;
  (ecosystem == Ecosystem::kConda ? list.conda : list.wheels) = requirements;
  for (const InstalledPackage& package : environment.packages) {
    if (ecosystem == Ecosystem::kConda && !package.address.empty())
      AddOnce(list.channels, package.address);
  }
  SyncOptions sources;
  RETURN_IF_ERROR(
      ChooseSources(call_, std::move(list), SummaryOfEnvironment(environment), sources));
  const Question question{environment, requirements, sources};
  return ecosystem == Ecosystem::kConda ? AskMamba(question) : AskForWheels(question);
}

std::optional<Resolution> DryRunSolver::Resolve(const Environment& environment, Ecosystem ecosystem,
                                                const Texts& requirements) {
  if (given_up_.contains(ecosystem)) return std::nullopt;
  const auto [answer, first] = answers_.try_emplace(requirements);
  if (!first) return answer->second;
  StatusOr<Resolution> resolution = Ask(environment, ecosystem, requirements);
  if (resolution.ok()) return answer->second = *std::move(resolution);
  given_up_.insert(ecosystem);
  call_.console.Warn("no installer's dry run is made, since " + Message(resolution.status()));
  return std::nullopt;
}

}  // namespace symdb
