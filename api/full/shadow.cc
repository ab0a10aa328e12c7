#include "api/full/shadow.h"

#include <llvm/Support/Program.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/packaging/pep440.h"
#include "report/json_writer.h"

namespace symdb {
namespace {

// pip builds a dependency that is given by its address, even with --only-binary. This line, which
// each Python of the shadow runs as it starts, ends the process that would call the build's code.
constexpr std::string_view kRefuseBuilds =
    "import os, sys; any(word.endswith('_in_process.py') for word in sys.argv) and os._exit(1)\n";

bool IsFileName(const ArtifactInfo& info) {
  return !info.version.empty() &&
         Cat(info.name, info.version, info.build).find_first_of("/\n") == std::string::npos;
}

}  // namespace

Shadow::Shadow() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "symdb-XXXXXX";
  if (!error && mkdtemp(pattern.data()) != nullptr) prefix_ = pattern;
}

Shadow::~Shadow() {
  std::error_code ignored;
  if (!prefix_.empty()) std::filesystem::remove_all(prefix_, ignored);
}

Status Shadow::Write(const std::string& name, std::string_view content) const {
  if (prefix_.empty()) return absl::UnknownError("there is no temporary folder");
  const std::string path = JoinPath(prefix_, name);
  std::error_code ignored;
  std::filesystem::create_directories(DirName(path), ignored);
  ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY | O_CREAT));
  return file.Write(content);
}

Status Shadow::FillAsVenv(const Environment& environment, const std::string& python) const {
  const std::string site = Cat("lib/", environment.PythonName(), "/site-packages/");
  RETURN_IF_ERROR(Write(
      "pyvenv.cfg", Cat("home = ", DirName(python), "\ninclude-system-site-packages = false\n")));
  RETURN_IF_ERROR(Write(site + "refuse-builds.pth", kRefuseBuilds));
  std::error_code error;
  std::filesystem::create_directory(prefix_ + "/bin", error);
  std::filesystem::create_symlink(python, prefix_ + "/bin/python", error);
  if (error) return absl::UnknownError(Cat("cannot write in ", prefix_));
  for (const InstalledPackage& package : environment.packages) {
    const ArtifactInfo& info = package.info;
    const bool is_wheel = info.ecosystem == Ecosystem::kWheel;
    if (!IsFileName(info) || !Pep440Version::Parse(info.version) ||
        (!is_wheel && package.folders.empty()))
      continue;
    std::string metadata =
        Cat("Metadata-Version: 2.1\nName: ", info.name, "\nVersion: ", info.version, '\n');
    for (const Requirement& one : is_wheel ? ParseRequirements(info.ecosystem, package.dependencies)
                                           : std::vector<Requirement>()) {
      if (!one.by_url) Append(metadata, "Requires-Dist: ", one.text, '\n');
    }
    const std::string folder =
        Cat(site, ReplaceAll(info.name, "-", "_"), '-', info.version, ".dist-info");
    RETURN_IF_ERROR(Write(folder + "/METADATA", metadata));
    RETURN_IF_ERROR(Write(folder + "/RECORD", ""));
  }
  return OkStatus();
}

Status Shadow::FillAsCondaPrefix(const Environment& environment) const {
  RETURN_IF_ERROR(Write("conda-meta/history", ""));
  for (const InstalledPackage& package : environment.packages) {
    const ArtifactInfo& info = package.info;
    // Where there is a record of pip, mamba runs it.
    if (info.ecosystem != Ecosystem::kConda || !IsFileName(info) || info.name == "pip") continue;
    JsonWriter json;
    json.Field("name", info.name);
    json.Field("version", info.version);
    json.Field("build", info.build);
    json.Field("build_number", info.build_number);
    json.Field("channel", package.address.empty() ? info.source : package.address);
    json.Field("depends", package.dependencies);
    json.Field("constrains", package.constraints);
    RETURN_IF_ERROR(Write(
        Cat("conda-meta/", info.name, '-', info.version, '-', info.build, ".json"), json.Finish()));
  }
  return OkStatus();
}

StatusOr<Shadow::Output> Shadow::Run(const std::vector<std::string>& command,
                                     std::span<const std::string_view> dropped,
                                     std::vector<std::string> added) const {
  constexpr unsigned kSeconds = 120;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto replaces = [text](const std::string& one) {
      return text.starts_with(one.substr(0, one.find('=') + 1));
    };
    if (std::ranges::none_of(dropped,
                             [text](std::string_view start) { return text.starts_with(start); }) &&
        std::ranges::none_of(added, replaces))
      added.emplace_back(text);
  }
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const std::vector<llvm::StringRef> variables(added.begin(), added.end());
  const std::string out = prefix_ + "/out";
  const std::string error = prefix_ + "/error";
  const std::optional<llvm::StringRef> streams[] = {"", out, error};
  std::string trouble;
  Output output{
      llvm::sys::ExecuteAndWait(command[0], words, variables, streams, kSeconds, 0, &trouble)};
  if (output.status < 0) return absl::UnknownError(Cat(BaseName(command[0]), ": ", trouble));
  ASSIGN_OR_RETURN(output.out, ReadFile(out, limits::kRecordBytes));
  ASSIGN_OR_RETURN(output.error, ReadFile(error, limits::kRecordBytes));
  unlink(out.c_str());
  unlink(error.c_str());
  return output;
}

}  // namespace symdb
