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

// Why builds that were looked at do not count as tested.
std::string CaveatOf(const Fix& fix) {
  const auto* install = std::get_if<InstallBuilds>(&fix.remedy);
  if (install == nullptr || fix.verified) return "";
  const std::string_view python = install->other_python
                                      ? " This goes by its build for another Python; the one for "
                                        "yours may differ, or be missing."
                                      : "";
  if (!install->with_companions) return Cat("It then loads in symdb's model.", python);
  return Cat(
      "It has the missing symbols. Not tested further, since some of what it requires is not "
      "indexed.",
      python);
}

using Command = Diagnosis::Command;

// Breaks at spaces. The first line follows `lead`, and the others are indented as far.
std::string Wrapped(std::string_view lead, std::string_view text) {
  constexpr size_t kWidth = 100;
  std::string out(lead);
  size_t column = lead.size();
  const std::string printable = Printable(text);
  for (const std::string_view word : Words(printable)) {
    if (column > lead.size() && column + 1 + word.size() > kWidth) {
      Append(out, '\n', std::string(lead.size(), ' '));
      column = lead.size();
    }
    Append(out, column > lead.size() ? " " : "", word);
    column += word.size() + size_t{column > lead.size()};
  }
  return out + '\n';
}

std::string PythonText(const Diagnosis& result) {
  return result.system.python ? result.system.python->Text() : "";
}

// Paths within the environment lose its prefix, which the heading gives.
std::string Brief(const Diagnosis& result, std::string_view text) {
  if (!result.environment || result.environment->kind == EnvironmentKind::kSystem)
    return std::string(text);
  const std::string& prefix = result.environment->prefix;
  return ReplaceAll(
      ReplaceAll(text, Cat(prefix, "/lib/python", PythonText(result), "/site-packages/"),
                 "site-packages/"),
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

// Packages first, then the fix, then files and symbols.
std::string FindingText(const Diagnosis& result, const Finding& finding, bool verbose) {
  constexpr size_t kIndent = 11;
  const size_t most = verbose ? SIZE_MAX : 2;
  const std::string headline = HeadlineOf(finding);
  std::string out = Wrapped("", Cat(Brief(result, headline), ' ', Verdict(finding))) + '\n';
  const auto row = [&](std::string_view label, std::string_view text) {
    out += Wrapped(Cat("  ", label, std::string(kIndent - 2 - label.size(), ' ')),
                   Brief(result, text));
  };
  std::string_view label = "Fix";
  for (const Fix& fix : finding.fixes) {
    row(std::exchange(label, "Or"), SummaryOf(fix, finding));
    const std::string command = CommandOf(fix, finding);
    if (!command.empty()) Append(out, std::string(kIndent + 2, ' '), command, '\n');
    if (fix.verified) row("", "Tested: it then loads in symdb's model, and nothing else breaks.");
    if (const std::string caveat = CaveatOf(fix); !caveat.empty()) row("", caveat);
    if (fix.conflicts.empty()) continue;
    row("", Cat("This goes against a declared requirement: ",
                FirstFew(result, ConflictPhrases(fix), most), '.'));
  }
  label = "Why";
  if (const std::string summary = SummaryOf(finding); summary != headline)
    row(std::exchange(label, ""), summary);
  for (const std::string& line : EvidenceLines(finding)) {
    if (!headline.starts_with(line)) row(std::exchange(label, ""), line);
  }
  if (!finding.affected.empty()) row("Breaks", FirstFew(result, finding.affected, most));
  const std::string message = MessageOf(finding);
  if (!message.empty() && result.command == Command::kDoctor) row("Error", message);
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
    Append(out,
           Printable(Cat(environment->prefix, " (", Name(environment->kind), ", Python ",
                         PythonText(result), ", ", Name(*result.system.arch), ", ",
                         LibcPhrase(result.system), ')')),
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

// What a note does not say already.
std::string UncheckedText(const Diagnosis& result, bool verbose) {
  using enum Unchecked::Kind;
  std::vector<std::string> gone;
  constexpr size_t kMostRequirements = 3;
  size_t requirements = 0;
  std::string out;
  for (const Unchecked& item : result.unchecked) {
    if (item.kind == kBrokenRequirement && (++requirements <= kMostRequirements || verbose))
      out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item), '.'));
    if (item.kind == kGoneFile) gone.push_back(item.subject);
    if (item.kind == kNoTrace) out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item), '.'));
    if (item.kind == kRunTime && result.findings.empty()) {
      out += Wrapped("note: ", Cat("Not checked: ", WordsOf(item),
                                   ". If an import fails all the same, `symdb run -- python -c "
                                   "'import NAME'` watches it."));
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
  if (result.findings.empty()) return how + ", and no library failed to load.\n";
  return Cat(how, ": ", Counted(result.errors.size(), "error"), ".\n");
}

std::string Closing(const Diagnosis& result) {
  const auto any_fix = [&](auto test) {
    return std::ranges::any_of(
        result.findings, [&](const Finding& one) { return std::ranges::any_of(one.fixes, test); });
  };
  std::string out;
  if (any_fix([](const Fix& fix) { return fix.verified; }))
    out += "That symbols resolve does not prove that behaviour matches.\n";
  if (!result.wanted.empty() && result.command != Command::kCheck) {
    Append(out, result.indexed ? "" : "There is no index, so no versions are named. ",
           "--fetch indexes other builds of the packages in question.\n");
  }
  if (result.command == Command::kExplain) return out;
  if (result.ending) return out + EndingText(result);
  if (result.environment && result.environment->checked == 0 && result.findings.empty())
    return out + "Checked nothing: no extension module was found.\n";
  const std::string count =
      result.findings.empty() ? "no problems" : Counted(result.findings.size(), "problem");
  return result.environment ? Cat(out, "Checked ",
                                  Counted(result.environment->checked, "module or library",
                                          "modules and libraries"),
                                  ": ", count, ".\n")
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
  const bool with_details = verbose || result.command != Command::kDoctor;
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

std::string ToText(const Diagnosis& result) { return DiagnosisText(result, /*verbose=*/false); }
std::string ToVerboseText(const Diagnosis& result) {
  return DiagnosisText(result, /*verbose=*/true);
}

}  // namespace symdb
