#include "cure/apply.h"

#include <algorithm>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "cure/mirror.h"
#include "cure/recording.h"
#include "cure/trial_copy.h"

namespace symdb::cure {
namespace {

std::string ListingOf(const Environment& environment) {
  std::string text;
  for (const PackageChange& change : ChangesBetween({}, environment))
    Append(text, change.package, ' ', change.to, ' ', change.build, '\n');
  return text;
}

// One that is half changed may have no Python.
Environment EnvironmentAt(const std::string& prefix) {
  StatusOr<EnvironmentTree> opened = OpenEnvironment(prefix, "", {});
  return opened.ok() ? std::move(opened->environment) : Environment();
}

StatusOr<std::string> RunAndTest(const Application& application, Cure& cure) {
  const std::string& prefix = application.real.prefix;
  const Environment before = EnvironmentAt(prefix);
  for (const Step& step : cure.steps) {
    ASSIGN_OR_RETURN(const Ran ran,
                     application.runner.Run(step, application.installer.VariablesFor(prefix),
                                            std::chrono::seconds(limits::kInstallerSeconds),
                                            application.workspace.lock_descriptor()));
    if (!ran.worked()) return ReasonOfInstaller(ran);
  }
  for (const Test& test : application.tests) {
    ASSIGN_OR_RETURN(const TestRun run, application.tester.Run(test, prefix));
    if (!run.passed) return run.error;
  }
  // A project's tool solves for itself, and may have changed more than was tried.
  std::vector<PackageChange> made = ChangesBetween(before, EnvironmentAt(prefix));
  std::erase_if(made, [&cure](const PackageChange& change) {
    return std::ranges::any_of(cure.changes, [&change](const PackageChange& tried) {
      return tried.package == change.package && (tried.to == change.to || change.to.empty());
    });
  });
  if (made.empty()) return "";
  ASSIGN_OR_RETURN(const std::vector<std::string> failing,
                   application.tester.Failing(application.working, prefix));
  if (!failing.empty()) return Cat("`import ", failing[0], "` no longer worked");
  for (const PackageChange& change : made) {
    std::erase_if(cure.changes, [&change](const PackageChange& tried) {
      return tried.package == change.package && tried.ecosystem == change.ecosystem;
    });
    cure.changes.push_back(change);
  }
  return "";
}

}  // namespace

StatusOr<std::string> Apply(const Application& application, Cure& cure) {
  Workspace& workspace = application.workspace;
  const std::string& prefix = application.real.prefix;
  const std::vector<std::string> paths = Differences(prefix, workspace.TrialPrefix());
  RemoveTree(workspace.TrialPrefix());
  RETURN_IF_ERROR(workspace.BackUp(paths, FilesOfProject(application.real)));
  StatusOr<std::string> error = RunAndTest(application, cure);
  if (error.ok() && error->empty()) {
    const Status committed = workspace.Commit(ListingOf(EnvironmentAt(prefix)));
    if (committed.ok()) return "";
    error = committed;
  }
  if (Workspace::IsHalfChanged(prefix))
    RETURN_IF_ERROR(
        InContext("the environment could not be put back, and `symdb fix --undo` tries again",
                  workspace.Undo("").status()));
  return error;
}

StatusOr<UndoResult> UndoLastFix(const std::string& prefix) {
  const Status nothing = Invalid("there is no fix to undo in ", prefix);
  if (!Exists(JoinPath(prefix, kWorkFolder))) return nothing;
  // Opening it removes the copy that a killed trial has left.
  ASSIGN_OR_RETURN(const std::unique_ptr<Workspace> workspace, Workspace::Open(prefix));
  if (!Workspace::HasUndo(prefix)) return nothing;
  const Environment before = EnvironmentAt(prefix);
  UndoResult result{prefix};
  StatusOr<std::vector<std::string>> files = workspace->Undo(ListingOf(before));
  if (!files.ok() && !absl::IsInvalidArgument(files.status()))
    return InContext(
        "the environment may be half restored, and `symdb fix --undo` goes on once this is mended",
        files.status());
  ASSIGN_OR_RETURN(result.files, std::move(files));
  result.changes = ChangesBetween(before, EnvironmentAt(prefix));
  return result;
}

}  // namespace symdb::cure
