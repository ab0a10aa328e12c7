// The command fix: its options, around cure/.
#include "api/commands/handlers.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "cure/apply.h"
#include "cure/fix.h"
#include "fetch/fetch.h"
#include "fetch/user_solver.h"
#include "judge/environment/locate.h"
#include "report/report.h"

namespace symdb {
namespace {

StatusOr<cure::FixRequest> RequestOf(const Arguments& arguments) {
  cure::FixRequest request{.test = {arguments.List("module"), arguments.List("command")},
                           .is_allowed = arguments.Flag("yes"),
                           .is_dry_run = arguments.Flag("dry-run")};
  if (!request.test.modules.empty() && !request.test.command.empty())
    return Invalid("give modules or a command, not both");
  ASSIGN_OR_RETURN(request.limits.trials, NumberOf(arguments, "max-trials", limits::kTrials));
  ASSIGN_OR_RETURN(const uint64_t megabytes,
                   NumberOf(arguments, "max-download", limits::kTrialMegabytes));
  request.limits.bytes = std::min<uint64_t>(megabytes, UINT32_MAX) * 1'000'000;
  ASSIGN_OR_RETURN(const uint64_t seconds, NumberOf(arguments, "time-limit", limits::kTestSeconds));
  request.test_seconds = std::min<uint64_t>(seconds, UINT32_MAX);
  return request;
}

// A command that is given by its path names its own environment.
std::string PlaceOf(const Arguments& arguments) {
  const std::vector<std::string> command = arguments.List("command");
  if (arguments.Has("env") || command.empty() || !Contains(PortablePath(command[0]), "/"))
    return arguments.Value("env");
  Tree disk = Tree::OnDisk("");
  const std::string program = ChildVariables::OfUser().FindProgram(command[0]);
  const std::string prefix = PrefixAround(disk, program);
  return prefix.empty() && BaseName(program).starts_with("python") ? program : prefix;
}

StatusOr<Diagnosis> DiagnoseTestRun(Call& call, const cure::TestRun& run) {
  Observation observation = run.observation;
  observation.unfound_libraries = run.libraries;
  const auto diagnose = [&](Index& index, Solver& solver) {
    return DiagnoseRun(observation, Variables::Current(), index, solver);
  };
  return DiagnoseAndFetch(call, diagnose);
}

StatusOr<Reply> RunUndo(const Arguments& arguments, const Variables& variables) {
  if (arguments.Has("module") || arguments.Has("command") || arguments.Flag("dry-run"))
    return Invalid("--undo takes only --env");
  Tree disk = Tree::OnDisk("");
  ASSIGN_OR_RETURN(const std::string place, Locate(disk, arguments.Value("env"), variables));
  // conda's python.exe lies in the prefix itself.
  std::string prefix(disk.IsFolder(place) ? place : DirName(place));
  if (prefix != place && !IsPrefix(disk, prefix)) prefix = std::string(DirName(prefix));
  ASSIGN_OR_RETURN(UndoResult result, cure::UndoLastFix(disk.RealPath(prefix)));
  return Reply(true, std::move(result));
}

}  // namespace

StatusOr<Reply> RunFix(Call& call) {
  const Variables variables = Variables::Current();
  if (call.arguments.Flag("undo")) return RunUndo(call.arguments, variables);
  ASSIGN_OR_RETURN(const cure::FixRequest request, RequestOf(call.arguments));
  ASSIGN_OR_RETURN(EnvironmentTree opened, OpenEnvironment(PlaceOf(call.arguments), "", variables));
  Environment& environment = opened.environment;
  if (const Os os = environment.host.platform.os; os != kOwnOs)
    return Invalid("fix runs the import, and that Python is for ", ProperName(os),
                   ": `symdb doctor` examines it");
  if (environment.is_elsewhere)
    return Invalid("fix needs the environment itself, and not a report of it");
  Sources sources(call, {});
  if (environment.project && environment.project->HasTool())
    environment.lock_state = UserSolver(call, sources).LockStateOf(environment);
  const auto diagnose = [&call](const cure::TestRun& run) { return DiagnoseTestRun(call, run); };
  ASSIGN_OR_RETURN(FixResult result,
                   cure::FixEnvironment(opened, request, sources, diagnose, call.console));
  const bool passes =
      result.state == FixResult::State::kHealthy || result.state == FixResult::State::kCured;
  return Reply(passes, std::move(result));
}

}  // namespace symdb
