// The answers of doctor, explain and check, laid out for a terminal.
#include <algorithm>
#include <utility>

#include "core/abi/demangle.h"
#include "core/base/escape.h"
#include "core/base/path.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

using Command = Diagnosis::Command;

std::string PythonText(const Diagnosis& result) {
  return result.system.python ? result.system.python->Text() : "";
}

// Paths within the environment lose its prefix, which the heading gives.
std::string Brief(const Diagnosis& result, std::string_view text) {
  if (!result.environment || result.environment->kind == EnvironmentKind::kSystem)
    return std::string(text);
  const std::string& prefix = result.environment->prefix;
  const std::string library =
      result.system.os == Os::kWindows ? "/Lib" : "/lib/python" + PythonText(result);
  return ReplaceAll(ReplaceAll(text, Cat(prefix, library, "/site-packages/"), "site-packages/"),
                    prefix + '/', "$PREFIX/");
}

std::string FirstFew(const Diagnosis& result, const std::vector<std::string>& items, size_t most) {
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(items.size(), most); ++i)
    shown.push_back(Brief(result, items[i]));
  return Cat(Join(shown, ", "),
             items.size() > most ? Cat(" and ", Grouped(items.size() - most), " more") : "");
}

std::string Verdict(const Finding& finding) {
  if (finding.cause == Cause::kUnknown) return "[cause not found]";
  const bool guess = finding.confidence == Confidence::kUnknown;
  return Cat('[', Name(finding.cause), ", ", guess ? "possible" : Name(finding.confidence), ']');
}

constexpr size_t kIndent = 11;

std::string Row(const Diagnosis& result, std::string_view label, std::string_view text) {
  return Wrapped(Cat("  ", label, std::string(kIndent - 2 - label.size(), ' ')),
                 Brief(result, text));
}

// To be copied, so never wrapped.
std::string LiteralLines(std::string_view text) {
  std::string out;
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.empty()) Append(out, std::string(kIndent + 2, ' '), line, '\n');
  }
  return out;
}

std::string LastingText(const Diagnosis& result, const Fix& fix, bool has_command) {
  const bool by_tool = fix.project && fix.project->HasTool();
  const std::string replaced = Join(fix.replaces, " and ");
  if (by_tool && has_command && fix.installation &&
      fix.installation->project)  // The command records it.
    return replaced.empty()
               ? ""
               : Row(result, "", Cat("This replaces the project's own ", replaced, '.'));
  if (by_tool && has_command) return Row(result, "", "The project's next sync undoes this.");
  if (fix.requirements.empty()) return "";
  const std::string lines = PersistOf(fix);
  if (lines.empty() || by_tool) {
    const bool locked = by_tool || (result.environment && result.environment->imagined);
    return Row(result, "",
               Cat(locked ? "Require " : "To keep it so, require ", Join(fix.requirements, " and "),
                   locked ? ", and lock again." : "."));
  }
  return Row(result, "",
             Cat("To keep it so, put this in ", BaseName(fix.project->file),
                 replaced.empty() ? "" : ", in place of ", replaced, ':')) +
         LiteralLines(lines);
}

std::string FixesText(const Diagnosis& result, const Finding& finding, size_t most) {
  const bool some_tested = std::ranges::any_of(finding.fixes, &Fix::verified);
  std::string out;
  for (const Fix& fix : finding.fixes) {
    const std::string command = ShownCommand(fix.steps, fix.os);
    Append(out, Row(result, out.empty() ? "Fix" : "Or", SummaryOf(fix, finding)),
           LiteralLines(command));
    std::string tested = TestedSentence(fix);
    if (tested.empty() && (some_tested || (!command.empty() && !IsFromText(finding))))
      tested = "Not tested.";
    if (!tested.empty()) out += Row(result, "", tested);
    if (!fix.conflicts.empty()) {
      out += Row(result, "",
                 Cat("This goes against a declared requirement: ",
                     FirstFew(result, ConflictPhrases(fix), most), '.'));
    }
    if (!IsFromText(finding)) out += LastingText(result, fix, !command.empty());
  }
  return out;
}

// They matter where none worked. One that the evidence names is not repeated.
std::string TriedText(const Diagnosis& result, const Finding& finding, bool verbose) {
  constexpr size_t kMostTried = 4;
  if (!verbose && std::ranges::any_of(finding.fixes, &Fix::verified)) return "";
  const auto* named = finding.Get<RejectedBuild>();
  std::string out;
  size_t count = 0;
  for (const RejectedBuild& rejected : finding.tried) {
    if ((named != nullptr && named->build == rejected.build) || (++count > kMostTried && !verbose))
      continue;
    out += Row(result, out.empty() ? "Tried" : "",
               Cat(Label(rejected.build), ": ", RejectionPhrase(rejected)));
  }
  if (count > kMostTried && !verbose)
    out += Row(result, "", Cat("and ", count - kMostTried, " more (-v lists them)"));
  return out;
}

// Packages first, then the fix, then files and symbols.
std::string FindingText(const Diagnosis& result, const Finding& finding, bool verbose) {
  const size_t most = verbose ? SIZE_MAX : 2;
  const std::string headline = HeadlineOf(finding);
  std::string out = Wrapped("", Cat(Brief(result, headline), ' ', Verdict(finding))) + '\n';
  const auto row = [&](std::string_view label, std::string_view text) {
    out += Row(result, label, text);
  };
  out += FixesText(result, finding, most);
  std::string_view label = "Why";
  if (const std::string summary = SummaryOf(finding); summary != headline)
    row(std::exchange(label, ""), summary);
  for (const std::string& line : EvidenceLines(finding)) {
    if (!headline.starts_with(line)) row(std::exchange(label, ""), line);
  }
  out += TriedText(result, finding, verbose);
  if (finding.affected_packages.size() > 1) {
    std::vector<std::string> labels;
    labels.reserve(finding.affected_packages.size());
    for (const PackageRef& package : finding.affected_packages) labels.push_back(Label(package));
    row("Packages", FirstFew(result, labels, verbose ? SIZE_MAX : 8));
  }
  if (!finding.affected.empty()) row("Breaks", FirstFew(result, finding.affected, most));
  const std::string message = MessageOf(finding);
  if (!message.empty() && result.environment && result.errors.empty()) row("Error", message);
  if (finding.symbols.size() > 1) row("Missing", FirstFew(result, finding.symbols, most));
  return out + '\n';
}

// A further guess at an error that has a likelier cause.
bool IsRunnerUp(const Diagnosis& result, const Finding& finding) {
  return &finding != result.findings.data() && IsFromText(finding) &&
         (&finding - 1)->error == finding.error;
}

std::string RunnerUpText(const Finding& finding) {
  return Wrapped("  Less likely: ", Cat(SummaryOf(finding), ' ', Verdict(finding))) + '\n';
}

std::string ErrorText(const ReportedError& error, size_t number) {
  std::string out = Cat("Error ", number, ": ");
  if (error.start) {
    out += error.start->quoted;
  } else if (!error.symbol.empty()) {
    Append(out, "undefined symbol ", error.symbol, error.symbol_version.empty() ? "" : "@",
           error.symbol_version);
  } else if (error.kind == ReportedError::Kind::kVersion) {
    Append(out, error.symbol_version.empty() ? "no versions" : "no " + error.symbol_version, " in ",
           error.library);
  } else {
    Append(out, "cannot load ", error.library.empty() ? "a module" : error.library);
  }
  out = Printable(out) + '\n';
  if (Demangle(error.symbol) != error.symbol)
    out += Wrapped("  which is ", DemangleBriefly(error.symbol));
  if (!error.consumer.empty())
    Append(out, error.start ? "  in " : "  needed by ", Printable(error.consumer), '\n');
  for (const TextRepair& repair : error.repairs) out += Wrapped("  repair: ", WordsOf(repair));
  return out + '\n';
}

std::string Heading(const Diagnosis& result) {
  std::string out;
  if (!result.subject.empty()) Append(out, Printable(result.subject), '\n');
  if (const std::optional<EnvironmentSummary>& environment = result.environment) {
    if (environment->imagined) out.clear();
    Append(out,
           Printable(Cat(environment->imagined ? result.subject : environment->prefix, " (",
                         Name(environment->kind), ", Python ", PythonText(result), ", ",
                         Name(*result.system.arch), ", ", LibcPhrase(result.system), ')')),
           '\n');
  }
  return out.empty() ? out : out + '\n';
}

std::string RangesText(const Diagnosis& result) {
  std::string out;
  for (const ProviderRange& range : result.ranges) {
    Append(out, Printable(range.declared), '\n');
    if (!range.working.empty()) out += Wrapped("  loads with  ", Join(range.working, ", "));
    if (!range.failing.empty()) out += Wrapped("  fails with  ", Join(range.failing, ", "));
    if (!range.proposed.empty()) out += Wrapped("  supported   ", range.proposed);
    out += '\n';
  }
  return out;
}

// The packages of a lock, in one line for each reason.
std::string UncheckedPackagesText(const Diagnosis& result) {
  using enum Unchecked::Kind;
  const std::string_view remedy = result.fetched ? "" : " --fetch indexes them.";
  const std::tuple<Unchecked::Kind, std::string_view, std::string_view> reasons[] = {
      {kUnindexedLocked, "Not checked, since no build for this target is indexed: ", remedy},
      {kOtherBuildOfLocked, "Checked only by another build of the same version: ", remedy},
      {kUnbuiltLocked, "Not checked, since they have no wheel for this target: ", ""},
      {kUnreadableLocked,
       "Checked only in part, since some of their binaries cannot be read: ", ""},
      {kLocalLocked, "Not checked, since they are built from a folder: ", ""},
      {kUnlockedDependency, "Not checked, since the file does not pin them: ",
       " `uv pip compile` pins all that is installed."}};
  std::string out;
  for (const auto& [kind, lead, ending] : reasons) {
    std::vector<std::string> labels;
    for (const Unchecked& item : result.unchecked) {
      if (item.kind == kind)
        labels.emplace_back(
            Trim(Cat(item.subject, ' ', kind == kUnlockedDependency ? "" : item.names[0])));
    }
    if (!labels.empty()) out += Wrapped("note: ", Cat(lead, Join(labels, ", "), '.', ending));
  }
  return out;
}

// Whether the text gives it a note in its plain words. Unseen packages share their notes.
bool HasOwnNote(const Unchecked& item) {
  using enum Unchecked::Kind;
  if (IsUnseenCode(item)) return !IsUnseenPackage(item);
  constexpr Unchecked::Kind kOthers[] = {
      kNoBinaries,      kLaterFailedOpens,      kEarlierErrorText,
      kLeftOutOfLock,   kFailingOutsideImports, kNewerUnindexed,
      kNewerNotOffered, kLeftOutOfPick,         kEarlierProblems};
  return IsGapInTrace(item) || std::ranges::count(kOthers, item.kind) > 0;
}

// What a note does not say already.
std::string UncheckedText(const Diagnosis& result, bool verbose) {
  using enum Unchecked::Kind;
  std::vector<std::string> gone;
  constexpr size_t kMostRequirements = 3;
  size_t requirements = 0;
  std::string out = UncheckedPackagesText(result);
  for (const Unchecked& item : result.unchecked) {
    if (item.kind == kBrokenRequirement && (++requirements <= kMostRequirements || verbose))
      out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item), '.'));
    if (item.kind == kHostLibraries) {
      out += Wrapped("note: ", Cat("Not checked: whether the system has ",
                                   FirstFew(result, item.names, verbose ? SIZE_MAX : 4), '.'));
    }
    if (item.kind == kDelayedLibraries) {
      out += Wrapped(
          "note: ",
          Cat("Not checked: whether PATH leads to ",
              FirstFew(result, item.names, verbose ? SIZE_MAX : 4),
              ". The environment lacks them, and they are loaded only at their first call."));
    }
    if (item.kind == kUnresolved)
      out += Wrapped("note: ",
                     "The rest was not resolved: the choice is among indexed builds, and the "
                     "installer adds what else they require.");
    if (item.kind == kGoneFile) gone.push_back(item.subject);
    if (HasOwnNote(item)) out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item), '.'));
    if (item.kind == kRunTime && result.findings.empty() && result.command == Command::kCheck) {
      out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item), '.'));
    }
  }
  if (requirements > kMostRequirements && !verbose)
    out += Wrapped("note: ", Cat(requirements, " requirements are broken in all; -v lists them."));
  if (gone.empty()) return out;
  return Wrapped("note: ",
                 Cat("Packages installed these, and they are gone. Nothing is known to need them: ",
                     FirstFew(result, gone, verbose ? SIZE_MAX : 2), '.')) +
         out;
}

std::string EndingText(const Diagnosis& result) {
  const Ending& ending = *result.ending;
  std::string how = Cat("The command ended with exit status ", ending.exit_status.value_or(0));
  if (ending.signal) how = Cat("The command was ended by signal ", *ending.signal);
  const bool saw_all = std::ranges::none_of(result.unchecked, IsGapInTrace);
  if (result.findings.empty())
    return how + (saw_all ? ", and no library failed to load.\n"
                          : ", and it could not be watched throughout.\n");
  return Cat(how, ": ", Counted(std::max<size_t>(result.errors.size(), 1), "error"), ".\n");
}

std::string LockEnding(const Diagnosis& result) {
  const auto unseen =
      static_cast<uint64_t>(std::ranges::count_if(result.unchecked, IsUnseenPackage));
  const std::string rest =
      unseen == 0 ? "" : Cat(' ', Counted(unseen, "package"), " could not be checked.");
  if (result.environment->checked == 0 && result.findings.empty())
    return Cat("Checked nothing: no ", unseen == 0 ? "" : "indexed ", "package has a module.", rest,
               '\n');
  std::string verdict = unseen == 0 ? "no problems" : "no problems among them";
  if (std::ranges::any_of(result.unchecked, StandsInWayOfPass)) verdict = "those load";
  if (!result.findings.empty()) verdict = Counted(result.findings.size(), "problem");
  return Cat("Checked ",
             Counted(result.environment->checked, "module or library", "modules and libraries"),
             ": ", verdict, '.', rest, '\n');
}

std::string ProblemCount(const Diagnosis& result) {
  if (!result.findings.empty()) return Counted(result.findings.size(), "problem");
  if (std::ranges::any_of(result.unchecked, StandsInWayOfPass))
    return "no problems in what could be checked";
  const auto outside = std::ranges::find(result.unchecked, Unchecked::Kind::kFailingOutsideImports,
                                         &Unchecked::kind);
  if (outside != result.unchecked.end())
    return Cat("none fails, but ", Counted(outside->names.size(), "other"), " cannot load");
  const auto unmet = static_cast<uint64_t>(
      std::ranges::count(result.unchecked, Unchecked::Kind::kBrokenRequirement, &Unchecked::kind));
  if (unmet == 0) return "no problems";
  return Cat("none fails, but ", Counted(unmet, "requirement"), unmet == 1 ? " is" : " are",
             " not met");
}

std::string Closing(const Diagnosis& result) {
  const auto has_tested_fix = [](const Finding& one) {
    return std::ranges::any_of(one.fixes, &Fix::verified);
  };
  const bool locked = result.environment && result.environment->imagined;
  std::string out;
  if (std::ranges::any_of(result.findings, has_tested_fix))
    out += "That symbols resolve does not prove that behaviour matches.\n";
  const bool wants_more = !std::ranges::all_of(result.wanted, &WantedPackage::has_fix);
  if (wants_more && !result.fetched && (result.command != Command::kCheck || locked)) {
    Append(out, result.indexed ? "" : "There is no index, so no versions are named. ",
           "--fetch indexes other builds of the packages in question.\n");
  }
  if (result.command == Command::kExplain) return out;
  if (result.system.os == Os::kMacos)
    out +=
        "Signatures and macOS's own libraries were not checked, and the model of dyld was never "
        "tested on a Mac.\n";
  if (result.ending) return out + EndingText(result);
  if (locked) return out + LockEnding(result);
  // What only running shows is the commoner kind of failure.
  std::string rest;
  if (result.command == Command::kDoctor && result.findings.empty()) {
    rest = "Only files were read, and no Python code was run.";
    rest += result.system.os == kOwnOs ? " `symdb fix NAME` really imports, and cures what fails.\n"
                                       : "\n";
  }
  if (result.environment && result.environment->checked == 0 && result.findings.empty())
    return Cat(out, "Checked nothing: no extension module was found.\n", rest);
  const std::string count = ProblemCount(result);
  return result.environment ? Cat(out, "Checked ",
                                  Counted(result.environment->checked, "module or library",
                                          "modules and libraries"),
                                  ": ", count, ".\n", rest)
                            : Cat(out, "Found ", count, ".\n");
}

std::string DiagnosisText(const Diagnosis& result, bool verbose) {
  // This follows the command's own output.
  std::string out = Cat(result.ending && !result.findings.empty() ? "\n" : "", Heading(result));
  std::vector<std::vector<std::string>> rows;
  rows.reserve(result.libraries.size());
  for (const FoundLibrary& library : result.libraries) {
    rows.push_back(
        {std::string(Name(library.rule)),
         Cat(Brief(result, library.path),
             library.needed_by.empty() ? "" : Cat("  for ", BaseName(library.needed_by)))});
  }
  if (!rows.empty()) Append(out, Columns(rows, "  "), '\n');
  size_t errors_shown = 0;
  for (const Finding& finding : result.findings) {
    for (; finding.error && errors_shown <= *finding.error; ++errors_shown)
      out += ErrorText(result.errors[errors_shown], errors_shown + 1);
    out += IsRunnerUp(result, finding) && !verbose ? RunnerUpText(finding)
                                                   : FindingText(result, finding, verbose);
  }
  out += RangesText(result);
  const bool with_details = verbose || !result.environment || !result.errors.empty();
  for (const Note& note : result.notes) {
    const NoteWords words = WordsOf(note);
    const bool hidden = !with_details && !words.details.empty();
    out += Wrapped("note: ", Cat(words.summary, hidden ? " (-v lists them.)" : ""));
    if (hidden) continue;
    for (const std::string& detail : words.details)
      out += Wrapped("      - ", Brief(result, detail));
  }
  return Cat(out, UncheckedText(result, verbose), Closing(result));
}

}  // namespace

std::string FindingsText(const Diagnosis& result) {
  std::string out;
  for (const Finding& finding : result.findings) {
    if (!IsRunnerUp(result, finding) &&
        (finding.cause != Cause::kUnknown || !finding.fixes.empty()))
      out += FindingText(result, finding, /*verbose=*/false);
  }
  return out;
}

std::string UncheckedText(const Diagnosis& result) {
  return UncheckedText(result, /*verbose=*/false);
}

std::string ToText(const Diagnosis& result) { return DiagnosisText(result, /*verbose=*/false); }
std::string ToVerboseText(const Diagnosis& result) {
  return DiagnosisText(result, /*verbose=*/true);
}

}  // namespace symdb
