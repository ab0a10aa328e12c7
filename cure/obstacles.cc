#include "cure/obstacles.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/path.h"
#include "core/os/paths.h"
#include "cure/suspects.h"
#include "installers/steps/steps.h"
#include "judge/data/system_packages.h"

namespace symdb::cure {
namespace {

using Obstacle = FixResult::Obstacle;

Obstacle ObstacleToChanging(const Environment& environment) {
  const std::string& prefix = environment.prefix;
  if (environment.kind == EnvironmentKind::kSystem &&
      (environment.externally_managed || prefix == "/" || prefix == "/usr" ||
       IsUnder(prefix, "/usr")))
    return Obstacle::kSystemPython;
  const auto is_own = [&prefix](const std::string& site) {
    return site.ends_with("-packages") && IsUnder(site, prefix) && CanWrite(site);
  };
  return CanWrite(prefix) && std::ranges::any_of(environment.sites, is_own) ? Obstacle::kNone
                                                                            : Obstacle::kReadOnly;
}

bool IsBeyondPackages(const Finding& finding) {
  return finding.library_kind == LibraryKind::kInterpreter || finding.cause == Cause::kStaleVenv ||
         finding.cause == Cause::kPythonHome || finding.cause == Cause::kUnreadable;
}

// The user's own file, if the failure speaks of one that has an installed module's name.
std::string HidingFile(const TestRun& run) {
  for (const std::string& file : run.hidden) {
    if (Contains(run.messages, SystemPath(file)) || std::ranges::count(run.frames, file) > 0 ||
        std::ranges::count(run.related, file) > 0)
      return file;
  }
  return "";
}

// None if the system's installer is not known to have them.
std::vector<Step> StepsToInstall(const Environment& real,
                                 const std::vector<std::string>& programs) {
  const std::vector<InstallSystemPackages> choices =
      SystemPackagesFor(programs, {&real.system_installer, 1});
  if (choices.empty()) return {};
  Fix fix{choices[0]};
  AddSteps({}, fix);
  return fix.steps;
}

bool NeedsScreen(const TestRun& run, const ChildVariables& users) {
  static const RE2 kWords(R"(\bDISPLAY\b|NoSuchDisplay|(?i:\b(open|connect to|bad|no) display\b))",
                          RE2::Latin1);
  return !kIsWindows && users.Get("DISPLAY").empty() && users.Get("WAYLAND_DISPLAY").empty() &&
         RE2::PartialMatch(run.messages, kWords);
}

// "Unable to find javac" and "R_HOME is not set" both speak of one.
std::string AbsentProgram(const TestRun& run, const ChildVariables& users) {
  for (const std::string_view program : KnownSystemPrograms()) {
    const std::string name = RE2::QuoteMeta(std::string(program));
    const RE2 word(
        Cat(R"((?:^|[^\w/.-]))", name.size() > 3 ? "(?i:" : "(?:", name, R"()c?(?:\W|_HOME|$))"),
        RE2::Latin1);
    if (RE2::PartialMatch(run.messages, word) && users.FindProgram(std::string(program)).empty())
      return std::string(program);
  }
  return "";
}

}  // namespace

void NoteObstacleToTrials(const Environment& real, const TestRun& run, FixResult& result) {
  result.detail = HidingFile(run);
  if (!result.detail.empty()) {
    result.obstacle = Obstacle::kHiddenByFile;
    const std::string renamed = Cat(DirName(result.detail), "/my_", BaseName(result.detail));
    if (!Exists(renamed)) result.steps = {{"mv", result.detail, renamed}};
  } else if (std::ranges::any_of(result.diagnosis.findings, IsBeyondPackages)) {
    result.obstacle = Obstacle::kNoPackageHelps;
  } else {
    result.obstacle = ObstacleToChanging(real);
  }
}

void NoteWhatIsLacking(const Environment& real, const Test& test, const TestRun& run,
                       FixResult& result) {
  ChildVariables users = ChildVariables::OfUser();
  users.Prepend("PATH", JoinPath(real.prefix, kScriptsFolder));
  const std::string module = MissingModuleOf(run);
  if (!module.empty() && Contains(run.error, module)) {
    if (!OwnersOfModule(real, ReplaceAll(module, ".", "/")).empty()) return;
    result.obstacle = Obstacle::kNotInstalled;
    result.detail = module;
  } else if (NeedsScreen(run, users)) {
    result.obstacle = Obstacle::kNoScreen;
    if (users.FindProgram("xvfb-run").empty())
      result.steps = StepsToInstall(real, {"xvfb-run", "xauth"});
    Step step = test.StepIn(real);
    step.insert(step.begin(), {"xvfb-run", "-a"});
    result.steps.push_back(std::move(step));
  } else if (const std::string program = AbsentProgram(run, users); !program.empty()) {
    result.obstacle = Obstacle::kNoProgram;
    result.detail = program;
    result.steps = StepsToInstall(real, {program});
  }
}

}  // namespace symdb::cure
