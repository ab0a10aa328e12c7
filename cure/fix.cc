#include "cure/fix.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/escape.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/os/terminal.h"
#include "core/os/this_process.h"
#include "cure/apply.h"
#include "cure/modules.h"
#include "cure/obstacles.h"
#include "cure/other_python.h"
#include "cure/recording.h"
#include "cure/settings.h"
#include "cure/system_search.h"
#include "installers/steps/tools.h"
#include "report/report.h"

namespace symdb::cure {
namespace {

using Obstacle = FixResult::Obstacle;
using FixState = FixResult::State;

class Fixer {
 public:
  Fixer(EnvironmentTree& opened, const FixRequest& request, Sources& sources,
        const DiagnoseFailure& diagnose, Console& console, Runner runner)
      : opened_(opened),
        real_(opened.environment),
        request_(request),
        sources_(sources),
        diagnose_(diagnose),
        console_(console),
        runner_(std::move(runner)),
        tester_(runner_, real_, std::chrono::seconds(request.test_seconds)) {}

  StatusOr<FixResult> Run() && {
    result_.prefix = real_.prefix;
    RETURN_IF_ERROR(Observe());
    if (failing_.empty())
      return Ended(NoteAbsentRequirements() ? FixState::kNotCured : FixState::kHealthy);
    console_.Tell(FailureText(result_, failing_[0].modules));

    VariableTrials variables(real_, tester_, failing_[0], [this] {
      return Ask(
          "Run your command again with other values of Python's and the loader's variables?");
    });
    ASSIGN_OR_RETURN(result_.cure, variables.ByUnsetting(first_run_));
    if (result_.cure) return Ended(FixState::kCureFound);
    NoteObstacleToTrials(real_, first_run_, result_);
    if (result_.obstacle == Obstacle::kNone) RETURN_IF_ERROR(NoteIfOutOfMeans(ChangePackages()));
    if (result_.was_applied) {
      const bool is_whole = !NoteAbsentRequirements() && result_.uncured.empty();
      return Ended(is_whole ? FixState::kCured : FixState::kNotCured);
    }
    if (!result_.cure) RETURN_IF_ERROR(FindStepForUser(variables));
    if (!result_.cure && result_.obstacle == Obstacle::kNone && variables.was_refused())
      result_.obstacle = Obstacle::kNotAllowed;
    return Ended(result_.cure ? FixState::kCureFound : FixState::kNotCured);
  }

 private:
  FixResult Ended(FixState state) {
    result_.state = state;
    return std::move(result_);
  }

  Status Observe() {
    result_.command = request_.test.command;
    ASSIGN_OR_RETURN(result_.modules, ModulesMeantBy(request_.test.modules, real_));
    if (result_.modules.empty() && result_.command.empty()) {
      ASSIGN_OR_RETURN(result_.modules, UsualModules(opened_));
      console_.Tell(Cat("Importing ", Counted(result_.modules.size(), "module"), " of ",
                        Printable(real_.prefix), '.'));
      ASSIGN_OR_RETURN(const std::vector<std::string> failing,
                       tester_.Failing(result_.modules, real_.prefix));
      for (const std::string& module : failing) failing_.push_back({{module}});
      if (failing_.empty()) return OkStatus();
    } else {
      failing_ = {{.modules = result_.modules, .command = result_.command}};
    }
    ASSIGN_OR_RETURN(first_run_, tester_.Run(failing_[0], real_.prefix));
    ASSIGN_OR_RETURN(result_.diagnosis, diagnose_(first_run_));
    result_.error = first_run_.error;
    if (first_run_.passed) failing_.erase(failing_.begin());
    return first_run_.passed && !failing_.empty()
               ? Invalid("the import fails only at times, so no trial could show a cure")
               : OkStatus();
  }

  // They cannot be imported, so there is no pass. Returns whether there are any.
  bool NoteAbsentRequirements() {
    std::vector<Requirement> absent = AbsentFromProject(real_);
    std::erase_if(absent, [this](const Requirement& one) {
      return result_.cure &&
             std::ranges::count(result_.cure->changes, one.name, &PackageChange::package) > 0;
    });
    if (!request_.test.modules.empty() || !request_.test.command.empty() || absent.empty())
      return false;
    result_.obstacle = Obstacle::kAbsentRequirements;
    for (const Requirement& one : absent)
      Append(result_.detail, result_.detail.empty() ? "" : ", ", one.name);
    if (real_.project->HasTool()) {
      result_.steps = SyncSteps({.project = real_.project});
      return true;
    }
    const Ecosystem first = absent[0].ecosystem;
    std::erase_if(absent, [first](const Requirement& one) { return one.ecosystem != first; });
    result_.steps = OwnInstaller(real_, sources_).SolvingSteps(Meeting(absent), real_.prefix);
    return true;
  }

  bool Ask(const std::string& question) {
    if (request_.is_allowed) return true;
    const bool is_yes = console_.Confirm(question);
    CatchInterruption();  // The question has made Ctrl-C fatal.
    return is_yes;
  }

  // Nothing stood in the way of the search, so the cause may lie outside the packages.
  bool WasSearchedInVain() const {
    return result_.obstacle == Obstacle::kNone || result_.obstacle == Obstacle::kTrialLimit;
  }

  Status FindStepForUser(VariableTrials& variables) {
    const Test& test = failing_[0];
    ASSIGN_OR_RETURN(result_.cure, variables.BySetting(result_.diagnosis));
    if (result_.cure) return OkStatus();
    ASSIGN_OR_RETURN(result_.cure, variables.ByActivating());
    if (result_.cure) return OkStatus();
    if (WasSearchedInVain()) NoteWhatIsLacking(real_, test, first_run_, result_);
    // A variable that the message offers then only hides that a program is missing.
    if (!result_.steps.empty()) return OkStatus();
    ASSIGN_OR_RETURN(result_.cure, variables.ByNamedVariable(first_run_));
    return result_.cure ? OkStatus() : AddSystemSteps(runner_, result_.diagnosis);
  }

  // The diagnosis is still worth having.
  Status NoteIfOutOfMeans(const Status& status) {
    if (!absl::IsResourceExhausted(status) && !absl::IsNotFound(status)) return status;
    result_.obstacle = absl::IsNotFound(status) ? Obstacle::kNoInstaller : Obstacle::kDiskFull;
    result_.detail = Message(status);
    runner_.GuardDiskOf("");
    return OkStatus();
  }

  // The cure of each failing test is looked for on top of those before it.
  StatusOr<Proposal> Search(TrialCopy& copy, HarmCheck& harm, std::vector<Test>& cured) {
    CureSearch search({.real = real_,
                       .copy = copy,
                       .tester = tester_,
                       .harm = harm,
                       .diagnose = diagnose_,
                       .console = console_},
                      request_.limits, result_);
    Proposal done;
    for (const Test& test : failing_) {
      const bool is_first = &test == failing_.data();
      ASSIGN_OR_RETURN(std::optional<Proposal> found,
                       is_first ? search.Find(test, first_run_, result_.diagnosis)
                                : search.FindAfter(test, done));
      if (!found) {
        Append(result_.uncured, result_.uncured.empty() ? "" : ", ",
               test.modules.empty() ? "the command" : test.modules[0]);
        continue;
      }
      done = *std::move(found);
      cured.push_back(test);
      for (const std::string& module : test.modules) harm.Keep(module);
    }
    return done;
  }

  Status TryOtherPythons(TrialCopy& copy) {
    if (!WasSearchedInVain() || !SpeaksOfPythonItself(first_run_, result_.diagnosis))
      return OkStatus();
    for (const FoundPython& python : OtherPythonsFor(real_)) {
      console_.Tell(
          Cat("Trying the same packages in a new venv of Python ", python.version.Text()));
      ASSIGN_OR_RETURN(result_.cure, CureByOtherPython(real_, python, copy, tester_, failing_));
      if (!result_.cure) continue;
      result_.obstacle = Obstacle::kNone;
      break;
    }
    return OkStatus();
  }

  Status ChangePackages() {
    if (IdeasFor(real_, real_, first_run_, result_.diagnosis).empty() && failing_.size() == 1)
      return OkStatus();
    if (!Ask("Try other packages in a copy of the environment? That downloads them, and runs their "
             "code.")) {
      result_.obstacle = Obstacle::kNotAllowed;
      return OkStatus();
    }
    ASSIGN_OR_RETURN(const std::unique_ptr<Workspace> workspace, Workspace::Open(real_.prefix));
    runner_.GuardDiskOf(real_.prefix);
    OwnInstaller installer(real_, sources_);
    TrialCopy copy(real_, installer, runner_, *workspace);
    HarmCheck harm(real_, tester_);
    std::vector<Test> cured;
    ASSIGN_OR_RETURN(const Proposal done, Search(copy, harm, cured));
    if (done.empty()) return TryOtherPythons(copy);

    result_.cure = CureOf(real_, installer, done, result_.diagnosis);
    if (request_.is_dry_run) {
      result_.obstacle = Obstacle::kDryRun;
      return OkStatus();
    }
    if (!request_.is_allowed) console_.Tell(CureText(result_));
    result_.is_on_screen = !request_.is_allowed && OutputIsTerminal();
    if (!Ask("Apply it?")) {
      result_.obstacle = Obstacle::kNotAllowed;
      return OkStatus();
    }
    console_.Tell(Cat("Applying it to ", Printable(real_.prefix), '.'));
    RETURN_IF_ERROR(copy.Become(done));
    ASSIGN_OR_RETURN(result_.detail, Apply({.real = real_,
                                            .installer = installer,
                                            .runner = runner_,
                                            .tester = tester_,
                                            .workspace = *workspace,
                                            .tests = cured,
                                            .working = harm.working()},
                                           *result_.cure));
    result_.was_applied = result_.detail.empty();
    if (result_.was_applied) return OkStatus();
    result_.obstacle = Obstacle::kRolledBack;
    result_.cure.reset();
    return OkStatus();
  }

  EnvironmentTree& opened_;
  const Environment& real_;
  const FixRequest& request_;
  Sources& sources_;
  const DiagnoseFailure& diagnose_;
  Console& console_;
  Runner runner_;
  const Tester tester_;
  std::vector<Test> failing_;
  TestRun first_run_;  // Of the first of those.
  FixResult result_;
};

}  // namespace

StatusOr<FixResult> FixEnvironment(EnvironmentTree& opened, const FixRequest& request,
                                   Sources& sources, const DiagnoseFailure& diagnose,
                                   Console& console) {
  if (Workspace::IsHalfChanged(opened.environment.prefix))
    return Invalid("a fix was cut off while it changed ", opened.environment.prefix,
                   ": `symdb fix --undo` puts it back");
  SetBrokenPipeFatal(false);  // Nothing may end it between two steps.
  ASSIGN_OR_RETURN(Runner runner, Runner::Make(CatchInterruption()));
  StatusOr<FixResult> result =
      Fixer(opened, request, sources, diagnose, console, std::move(runner)).Run();
  if (absl::IsCancelled(result.status()) && !Workspace::IsHalfChanged(opened.environment.prefix))
    console.Tell("Interrupted. The environment is as it was.");
  return result;
}

}  // namespace symdb::cure
