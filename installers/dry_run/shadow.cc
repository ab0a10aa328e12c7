#include "installers/dry_run/shadow.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

#include <cstring>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/child.h"
#include "core/os/file.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

// pip builds a dependency that is given by its address, even with --only-binary. This line, which
// each Python of the shadow runs as it starts, ends the process that would call the build's code.
constexpr std::string_view kRefuseBuilds =
    "import os, sys; any(word.endswith('_in_process.py') for word in sys.argv) and os._exit(1)\n";

// The addresses are given in full, so the installer's own settings must not add to them.
constexpr std::string_view kOwnSettings[] = {
    "PIP_",          "UV_INDEX",      "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_NO_CONFIG",
    "UV_NO_SOURCES", "UV_FIND_LINKS", "UV_CONFIG_FILE",   "CONDA_CHANNELS",     "CONDA_PREFIX",
    "VIRTUAL_ENV",   "PYTHON",        "FORCE_COLOR"};

bool IsFileName(const ArtifactInfo& info) {
  return !info.version.empty() &&
         Cat(info.name, info.version, info.build).find_first_of("/\n") == std::string::npos;
}

std::string MetadataOf(const InstalledPackage& package) {
  const ArtifactInfo& info = package.info;
  std::string metadata =
      Cat("Metadata-Version: 2.1\nName: ", info.name, "\nVersion: ", info.version, '\n');
  if (info.ecosystem != Ecosystem::kWheel) return metadata;
  for (const Requirement& one : ParseRequirements(info.ecosystem, package.dependencies)) {
    if (!one.by_url) Append(metadata, "Requires-Dist: ", one.text, '\n');
  }
  return metadata;
}

llvm::json::Array JsonTexts(std::span<const std::string> texts) {
  llvm::json::Array array;
  for (const std::string& text : texts) array.push_back(llvm::json::fixUTF8(text));
  return array;
}

std::string CondaRecordOf(const InstalledPackage& package) {
  using llvm::json::fixUTF8;
  const ArtifactInfo& info = package.info;
  llvm::json::Object record{
      {"name", fixUTF8(info.name)},
      {"version", fixUTF8(info.version)},
      {"build", fixUTF8(info.build)},
      {"build_number", info.build_number},
      {"channel", fixUTF8(package.address.empty() ? info.source : package.address)},
      {"depends", JsonTexts(package.dependencies)},
      {"constrains", JsonTexts(package.constraints)}};
  return llvm::formatv("{0}", llvm::json::Value(std::move(record)));
}

// On Windows a venv's Python is a small program that starts the real one.
bool AddPython(const std::string& python, const std::string& prefix) {
  if (!MakeFolder(JoinPath(prefix, kScriptsFolder))) return false;
  if (!kIsWindows) return MakeLink(python, PythonOfVenv(prefix));
  const std::string launchers = Cat(DirName(python), "/Lib/venv/scripts/nt/");
  return MakeCopy(launchers + "venvlauncher.exe", PythonOfVenv(prefix)) ||
         MakeCopy(launchers + "python.exe", PythonOfVenv(prefix));
}

}  // namespace

StatusOr<std::string> Shadow::Write(const std::string& name, std::string_view content) const {
  RETURN_IF_ERROR(folder_.Write(name, content));
  return JoinPath(prefix(), name);
}

StatusOr<Shadow> Shadow::OfVenv(const Environment& environment, const std::string& python) {
  Shadow shadow;
  ASSIGN_OR_RETURN(shadow.folder_, TemporaryFolder::Make());
  const TemporaryFolder& folder = shadow.folder_;
  const std::string site =
      kIsWindows ? "Lib/site-packages/" : Cat("lib/", environment.PythonName(), "/site-packages/");
  RETURN_IF_ERROR(folder.Write("pyvenv.cfg", Cat("home = ", SystemPath(DirName(python)),
                                                 "\ninclude-system-site-packages = false\n")));
  RETURN_IF_ERROR(folder.Write(site + "refuse-builds.pth", kRefuseBuilds));
  if (!AddPython(python, folder.path())) return SystemError("cannot make a venv of ", python);
  for (const InstalledPackage& package : environment.packages) {
    const ArtifactInfo& info = package.info;
    if (!IsFileName(info) || !Pep440Version::Parse(info.version) ||
        (info.ecosystem != Ecosystem::kWheel && package.folders.empty()))
      continue;
    const std::string record =
        Cat(site, ReplaceAll(info.name, "-", "_"), '-', info.version, ".dist-info");
    RETURN_IF_ERROR(folder.Write(record + "/METADATA", MetadataOf(package)));
    RETURN_IF_ERROR(folder.Write(record + "/RECORD", ""));
  }
  return shadow;
}

StatusOr<Shadow> Shadow::OfCondaPrefix(const Environment& environment) {
  Shadow shadow;
  ASSIGN_OR_RETURN(shadow.folder_, TemporaryFolder::Make());
  RETURN_IF_ERROR(shadow.folder_.Write("conda-meta/history", ""));
  for (const InstalledPackage& package : environment.packages) {
    const ArtifactInfo& info = package.info;
    // Where there is a record of pip, mamba runs it.
    if (info.ecosystem != Ecosystem::kConda || !IsFileName(info) || info.name == "pip") continue;
    RETURN_IF_ERROR(shadow.folder_.Write(
        Cat("conda-meta/", info.name, '-', info.version, '-', info.build, ".json"),
        CondaRecordOf(package)));
  }
  return shadow;
}

StatusOr<Shadow::Output> Shadow::Run(const Step& step, std::vector<std::string> added) const {
  constexpr std::chrono::seconds kLimit(120);
  for (const std::string_view text : AllVariables()) {
    const auto is_setting = [text](std::string_view start) { return text.starts_with(start); };
    const auto replaces = [text](const std::string& one) {
      return text.starts_with(one.substr(0, one.find('=') + 1));
    };
    if (std::ranges::none_of(kOwnSettings, is_setting) && std::ranges::none_of(added, replaces))
      added.emplace_back(text);
  }
  const std::string out = prefix() + "/out";
  const std::string error = prefix() + "/error";
  const Child child = StartChild({.program = step[0],
                                  .arguments = step,
                                  .variables = std::move(added),
                                  .output_file = out,
                                  .error_file = error});
  if (child.start_error != 0)
    return absl::UnknownError(Cat(BaseName(step[0]), ": ", std::strerror(child.start_error)));
  const std::optional<int> status = AwaitChild(child, kLimit);
  if (!status)
    return absl::UnknownError(
        Cat(BaseName(step[0]), " was killed, or took more than ", kLimit.count(), " seconds"));
  Output output{*status};
  ASSIGN_OR_RETURN(output.out, ReadFile(out, limits::kRecordBytes));
  ASSIGN_OR_RETURN(output.error, ReadFile(error, limits::kRecordBytes));
  RemoveFile(out);
  RemoveFile(error);
  return output;
}

}  // namespace symdb
