#include "cure/other_python.h"

#include <algorithm>
#include <map>
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "cure/suspects.h"

namespace symdb::cure {
namespace {

// Those that no other requires, at their versions.
std::vector<PinnedBuild> OutermostBuilds(const Environment& real) {
  std::vector<PinnedBuild> builds;
  for (const InstalledPackage* package : PackagesNotRequired(real)) {
    const ArtifactInfo& info = package->info;
    if (info.name != "pip" && info.name != "setuptools" && info.name != "wheel")
      builds.push_back({{.name = info.name, .version = info.version}});
  }
  return builds;
}

// On PATH, and where pyenv and uv keep theirs. A shim of pyenv's may lead to none.
std::map<uint64_t, std::string> ProgramsByMinorVersion(const Environment& real) {
  std::vector<std::string> folders = FoldersOfList(ChildVariables::OfUser().Get("PATH"));
  std::erase_if(folders, [&real](const std::string& folder) {
    return BaseName(folder) == "shims" || IsUnder(folder, real.prefix) ||
           Exists(Cat(DirName(folder), "/pyvenv.cfg"));
  });
  for (const char* store : {".pyenv/versions/*/bin", ".local/share/uv/python/*/bin"})
    std::ranges::move(Glob(HomeFolder(), store), std::back_inserter(folders));
  // Those of python.org's installer and of uv on Windows.
  for (const char* store : {"AppData/Local/Programs/Python/*", "AppData/Roaming/uv/python/*"})
    std::ranges::move(Glob(HomeFolder(), store), std::back_inserter(folders));
  std::map<uint64_t, std::string> programs;
  for (const std::string& folder : folders) {
    for (const auto& [name, type] : ListFolder(folder)) {
      // python.exe has its version only in the name of its DLL, such as python311.dll.
      std::string_view minor = name;
      const bool has_version = kIsWindows
                                   ? ConsumePrefix(minor, "python3") && ConsumeSuffix(minor, ".dll")
                                   : ConsumePrefix(minor, "python3.");
      if (has_version && ParseUnsigned(minor))
        programs.emplace(*ParseUnsigned(minor), JoinPath(folder, kIsWindows ? "python.exe" : name));
    }
  }
  return programs;
}

}  // namespace

bool SpeaksOfPythonItself(const TestRun& run, const Diagnosis& diagnosis) {
  constexpr std::string_view kKinds[] = {"AttributeError", "ImportError", "ModuleNotFoundError",
                                         "NameError",      "SyntaxError", "SystemError",
                                         "TypeError",      "ValueError",  "re."};
  const auto is_its_kind = [&run](std::string_view kind) { return run.error.starts_with(kind); };
  return std::ranges::count(diagnosis.findings, Cause::kMissingLibrary, &Finding::cause) == 0 &&
         (std::ranges::any_of(kKinds, is_its_kind) || Contains(run.error, "Python") ||
          run.observation.ending.signal);
}

std::vector<FoundPython> OtherPythonsFor(const Environment& real) {
  constexpr uint64_t kOldestMinor = 8;
  // A project's tool has its own idea of the Python.
  if (real.kind != EnvironmentKind::kVenv || (real.project && real.project->HasTool()) ||
      std::ranges::any_of(real.packages, &InstalledPackage::is_direct) ||
      OutermostBuilds(real).empty())
    return {};
  std::vector<FoundPython> pythons;
  for (const auto& [minor, program] : ProgramsByMinorVersion(real)) {
    PythonVersion version = real.version;
    version.minor = minor;
    if (minor >= kOldestMinor && minor != real.version.minor) pythons.push_back({version, program});
  }
  std::ranges::sort(pythons, {}, [&real](const FoundPython& python) {
    const auto [low, high] = std::minmax(python.version.minor, real.version.minor);
    return std::pair(high - low, python.version.minor);
  });
  return pythons;
}

StatusOr<std::optional<Cure>> CureByOtherPython(const Environment& real, const FoundPython& python,
                                                TrialCopy& copy, const Tester& tester,
                                                const std::vector<Test>& tests) {
  const Action install{.builds = OutermostBuilds(real)};
  ASSIGN_OR_RETURN(std::vector<Step> steps, copy.BecomeVenvOf(python.program, install));
  if (steps.empty()) return std::nullopt;
  for (const Test& test : tests) {
    ASSIGN_OR_RETURN(const TestRun run, tester.Run(test, copy.prefix()));
    if (!run.passed) return std::nullopt;
  }
  steps.insert(steps.begin(), {"mv", real.prefix, real.prefix + ".old"});
  return Cure{.steps = steps, .python = python.version.Text()};
}

}  // namespace symdb::cure
