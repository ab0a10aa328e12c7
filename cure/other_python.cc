#include "cure/other_python.h"

#include <algorithm>
#include <map>
#include "core/base/path.h"
#include "core/os/paths.h"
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
  const ChildVariables users = ChildVariables::OfUser();
  const std::string path = users.Get("PATH");
  std::vector<std::string> folders;
  for (const std::string_view folder : Split(path, ':')) {
    if (BaseName(folder) != "shims" && !IsUnder(folder, real.prefix) &&
        !Exists(Cat(DirName(folder), "/pyvenv.cfg")))
      folders.emplace_back(folder);
  }
  for (const char* store : {"/.pyenv/versions", "/.local/share/uv/python"}) {
    for (const auto& [name, type] : ListFolder(users.Get("HOME") + store))
      folders.push_back(Cat(users.Get("HOME"), store, '/', name, "/bin"));
  }
  std::map<uint64_t, std::string> programs;
  for (const std::string& folder : folders) {
    for (const auto& [name, type] : ListFolder(folder)) {
      std::string_view minor = name;
      if (ConsumePrefix(minor, "python3.") && ParseUnsigned(minor))
        programs.emplace(*ParseUnsigned(minor), JoinPath(folder, name));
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
