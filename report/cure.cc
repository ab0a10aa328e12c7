// The answers of fix, and what it says on its way.
#include <algorithm>
#include "core/base/escape.h"
#include "core/packaging/secrets.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/json_writer.h"
#include "report/report.h"

namespace symdb {
namespace {

using Obstacle = FixResult::Obstacle;

std::string PackageChangePhrase(const PackageChange& change) {
  if (change.to.empty()) return Cat(change.package, ' ', change.from, " removed");
  if (change.from.empty()) return Cat(change.package, ' ', change.to, " added");
  if (change.from == change.to)
    return Cat(
        change.package, ' ', change.to,
        change.build.empty() ? " installed again" : Cat(" installed as build ", change.build));
  return Cat(change.package, ' ', change.from, " -> ", change.to);
}

std::string ChangesPhrase(std::span<const PackageChange> changes, size_t most = SIZE_MAX) {
  std::vector<std::string> phrases;
  std::ranges::transform(changes.first(std::min(changes.size(), most)), std::back_inserter(phrases),
                         PackageChangePhrase);
  return Cat(Join(phrases, ", "),
             changes.size() > most ? Cat(" and ", changes.size() - most, " more") : "");
}

std::string TestPhrase(const FixResult& result, std::span<const std::string> modules) {
  constexpr size_t kMostNamed = 4;
  if (!result.command.empty())
    return Cat('`', WithoutSecrets(ShellCommand({&result.command, 1})), '`');
  return modules.size() > kMostNamed ? Cat("the import of ", modules.size(), " modules")
                                     : Cat("`import ", Join(modules, ", "), '`');
}

std::string CauseText(const FixResult& result) {
  for (const Finding& finding : result.diagnosis.findings) {
    if (finding.cause != Cause::kUnknown && finding.confidence != Confidence::kUnknown)
      return Wrapped("", HeadlineOf(finding)) + '\n';
  }
  return "";
}

std::string ObstacleSentence(const FixResult& result) {
  switch (result.obstacle) {
    case Obstacle::kNotAllowed:
      return result.cure ? "Nothing was changed."
                         : "No cure was tried. With --yes, it tries other packages in a copy of "
                           "the environment, and applies what works.";
    case Obstacle::kDryRun:
      return "Nothing was changed, since this is a dry run.";
    case Obstacle::kSystemPython:
      return "This Python belongs to the system, so symdb does not change it. Make an environment "
             "of your own with `python3 -m venv .venv`, and install your packages there.";
    case Obstacle::kReadOnly:
      return Cat("You cannot write in ", result.prefix,
                 ", so no cure was tried. Ask its owner, or make an environment of your own.");
    case Obstacle::kNoPackageHelps:
      return "No package can cure this, so nothing was changed.";
    case Obstacle::kNotInstalled:
      return Cat("No installed package has the module ", result.detail,
                 ". Install the one that does. symdb does not guess it from the name, which may be "
                 "a stranger's.");
    case Obstacle::kHiddenByFile:
      return Cat("Your file ", result.detail,
                 " has the name of an installed module, and Python takes it for that. Give it "
                 "another name.");
    case Obstacle::kAbsentRequirements:
      return Cat("The project requires ", result.detail, ", which the environment lacks.");
    case Obstacle::kBypassesCopy:
      return "The command uses the real environment by itself, so no cure can be tried in a copy. "
             "Give the modules, or the Python command: `symdb fix -- python SCRIPT`.";
    case Obstacle::kNoScreen:
      return "It needs a screen, and there is none. Run it on a desktop, or give it a virtual one.";
    case Obstacle::kNoProgram:
      return Cat("It speaks of the program ", result.detail, ", which is not on PATH.");
    case Obstacle::kUnreachable:
      return Cat("The installer cannot reach its index, so nothing was changed: ", result.detail);
    case Obstacle::kNoInstaller:
      return Cat("No cure was tried, since ", result.detail, '.');
    case Obstacle::kTrialLimit:
      return Cat("No cure was found in ", Counted(result.tried.size(), "trial"),
                 ", and nothing was changed. --max-trials allows more.");
    case Obstacle::kDownloadLimit:
      return "The trials have reached the limit on downloads, and nothing was changed. "
             "--max-download allows more.";
    case Obstacle::kDiskFull:
      return Cat("It stopped, since ", result.detail, ". The environment is as it was.");
    case Obstacle::kRolledBack:
      return Cat(
          "A cure worked in the copy, and not in the environment, which is again as it was: ",
          result.detail);
    case Obstacle::kNone:
      break;
  }
  return result.tried.empty()
             ? "No package was found that could cure this, and nothing was changed."
             : Cat("No cure was found in ", Counted(result.tried.size(), "trial"),
                   ", and nothing was changed.");
}

// What stands in the way may be a requirement of the user's own.
std::string NearMissSentence(const FixResult& result) {
  const auto near =
      std::ranges::find(result.tried, TriedCure::Outcome::kHarmful, &TriedCure::outcome);
  if (result.cure || near == result.tried.end()) return "";
  return Cat(" The test passes with ", ChangesPhrase(near->changes, 3),
             ", but that breaks something else: ", near->error);
}

// Then the trials say nothing about the packages.
bool InstallerAlwaysFailed(const FixResult& result) {
  const auto failed =
      std::ranges::count(result.tried, TriedCure::Outcome::kNotInstalled, &TriedCure::outcome);
  const bool has_other_cause = result.cure || result.obstacle == Obstacle::kUnreachable ||
                               result.obstacle == Obstacle::kDiskFull;
  return failed > 0 && failed == std::ssize(result.tried) && !has_other_cause &&
         result.steps.empty();
}

std::string LastLine(const FixResult& result) {
  if (InstallerAlwaysFailed(result))
    return "No cure could be tested, since the installer failed in every trial: " +
           result.tried[0].error;
  if (!result.was_applied) {
    const bool is_for_user = result.cure && result.cure->changes.empty();
    return is_for_user ? "symdb changes only packages, so this step is yours to take."
                       : ObstacleSentence(result) + NearMissSentence(result);
  }
  const std::string undo = "`symdb fix --undo` puts it back.";
  const std::string absent =
      result.obstacle == Obstacle::kAbsentRequirements ? ' ' + ObstacleSentence(result) : "";
  if (!result.uncured.empty())
    return Cat("This was applied, but no cure was found for ", result.uncured, ". ", undo, absent);
  if (!absent.empty()) return Cat("This was applied. ", undo, absent);
  return Cat("Cured: ", TestPhrase(result, result.modules), " now works. ", undo);
}

std::string CureSentence(const Cure& cure) {
  constexpr size_t kMostNamed = 8;  // The steps have them all.
  if (!cure.python.empty()) return Cat("Make the venv again, with Python ", cure.python, '.');
  return cure.changes.empty() ? "Change the variables of your shell."
                              : ChangesPhrase(cure.changes, kMostNamed) + '.';
}

void JsonChangeList(JsonWriter& json, std::span<const PackageChange> changes) {
  json.Array("changes", [&] {
    for (const PackageChange& change : changes) {
      json.Item([&] {
        json.Field("ecosystem", change.ecosystem);
        json.Field("package", change.package);
        json.TextOrNull("from", change.from);
        json.TextOrNull("to", change.to);
        json.TextOrNull("build", change.build);
      });
    }
  });
}

}  // namespace

std::string FailureText(const FixResult& result, std::span<const std::string> modules) {
  return std::string(
      Trim(Wrapped("", Cat(TestPhrase(result, modules), " fails in ", result.prefix, ':')) +
           Wrapped("  ", result.error)));
}

std::string TrialStartText(size_t number, std::span<const PackageChange> before,
                           std::span<const std::string> asked) {
  constexpr size_t kMostShown = 6;
  return Printable(Cat("Trial ", number, ": ",
                       Join(asked.first(std::min(asked.size(), kMostShown)), ", "),
                       asked.size() > kMostShown ? " and more" : "",
                       before.empty() ? "" : ", on top of " + ChangesPhrase(before, 2)));
}

std::string TrialEndText(const TriedCure& tried) {
  constexpr std::string_view kOutcomes[] = {"there is no such build, or none that fits here",
                                            "it could not be installed",
                                            "it fails as before",
                                            "it fails in another way",
                                            "it works, but breaks something else",
                                            "it works"};
  constexpr size_t kLongestReason = 160;
  const bool has_reason = !tried.error.empty() &&
                          tried.outcome != TriedCure::Outcome::kSameFailure &&
                          tried.outcome != TriedCure::Outcome::kNoSuchBuild;
  return Printable(Cat("  ", ChangesPhrase(tried.changes, 3), tried.changes.empty() ? "" : ": ",
                       kOutcomes[static_cast<size_t>(tried.outcome)],
                       has_reason ? Cat(" (", tried.error.substr(0, kLongestReason),
                                        tried.error.size() > kLongestReason ? "..." : "", ')')
                                  : ""));
}

std::string CureText(const FixResult& result) {
  const Cure& cure = *result.cure;
  const std::string indent(11, ' ');
  std::string out = '\n' + CauseText(result);
  out += Wrapped("  Cure     ", CureSentence(cure));
  for (const Step& step : cure.steps) Append(out, indent, "  ", ShownCommand({&step, 1}), '\n');
  out += Wrapped(indent, cure.changes.empty()
                             ? "It was tried, and the test then passes."
                             : "It was tried in a copy of this environment: the test then passes, "
                               "and the packages that depend on these still import.");
  if (!cure.recorded_in.empty())
    out +=
        Wrapped(indent, Cat(result.was_applied ? "It is recorded in " : "These steps record it in ",
                            cure.recorded_in, '.'));
  if (!cure.unrecorded.empty())
    out += Wrapped(indent, Cat("To keep it so, require ", Join(cure.unrecorded, " and "), '.'));
  if (!cure.outdated.empty()) {
    out += Wrapped(indent, Cat("Edit or compile ", Join(cure.outdated, " and "),
                               " again: as it is, installing from it can bring the failure back."));
  }
  return out;
}

std::string ToText(const FixResult& result) {
  if (result.state == FixResult::State::kHealthy) {
    const std::string findings = FindingsText(result.diagnosis);
    return findings +
           Wrapped("", Cat("In ", result.prefix, ", ", TestPhrase(result, result.modules), " works",
                           findings.empty() ? "" : ", though it goes on without the part above",
                           ". Nothing was changed."));
  }
  std::string out = "\n";
  if (!result.cure) {
    out += FindingsText(result.diagnosis);
  } else if (!result.is_on_screen) {
    out = CureText(result) + '\n';
  }
  out += Wrapped("", LastLine(result));
  for (const Step& step : result.steps) Append(out, "  ", ShownCommand({&step, 1}), '\n');
  return out;
}

std::string ToJson(const FixResult& result) {
  JsonWriter json;
  json.Field("state", result.state);
  json.Field("summary",
             result.state == FixResult::State::kHealthy ? "The test passes." : LastLine(result));
  json.Field("obstacle",
             result.obstacle == Obstacle::kNone ? std::nullopt : std::optional(result.obstacle));
  json.Field("steps", result.steps);
  json.Field("prefix", result.prefix);
  json.Field("modules", result.modules);
  json.TextOrNull("message", result.error);
  JsonFindings(json, result.diagnosis);
  json.Array("tried", [&] {
    for (const TriedCure& tried : result.tried) {
      json.Item([&] {
        json.Field("asked", tried.asked);
        JsonChangeList(json, tried.changes);
        json.Field("outcome", tried.outcome);
        json.TextOrNull("message", tried.error);
      });
    }
  });
  if (!result.cure) {
    json.TextOrNull("cure", "");
    return json.Finish();
  }
  json.Object("cure", [&] {
    JsonChangeList(json, result.cure->changes);
    json.Field("steps", result.cure->steps);
    json.Field("applied", result.was_applied);
    json.TextOrNull("recorded_in", result.cure->recorded_in);
    json.Field("unrecorded", result.cure->unrecorded);
    json.Field("outdated", result.cure->outdated);
  });
  return json.Finish();
}

std::string ToText(const UndoResult& result) {
  std::string out = Wrapped(
      "", Cat(result.prefix, " is again as it was before the fix",
              result.changes.empty() ? "." : Cat(": ", ChangesPhrase(result.changes), '.')));
  if (!result.files.empty())
    out += Wrapped("", Cat("So ", result.files.size() == 1 ? "is " : "are ",
                           Join(result.files, " and "), '.'));
  return out;
}

std::string ToJson(const UndoResult& result) {
  JsonWriter json;
  json.Field("prefix", result.prefix);
  json.Object("undone", [&] {
    JsonChangeList(json, result.changes);
    json.Field("files", result.files);
  });
  return json.Finish();
}

}  // namespace symdb
