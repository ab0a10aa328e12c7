// doctor, explain and check.
#include <algorithm>

#include "core/names/demangle.h"
#include "report/escape.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

using Command = Diagnosis::Command;

std::string CommandLine(const Fix& fix) {
  std::vector<std::string> words;
  words.reserve(fix.command.size());
  for (const std::string& word : fix.command) words.push_back(ShellWord(word));
  return Join(words, " ");
}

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

// Paths within the environment lose its prefix, which the heading gives.
std::string Brief(const Diagnosis& result, std::string_view text) {
  if (!result.environment || result.environment->kind == "system") return std::string(text);
  const std::string& prefix = result.environment->prefix;
  return ReplaceAll(ReplaceAll(text, Cat(prefix, "/lib/python", result.python, "/site-packages/"),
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

std::string FindingText(const Diagnosis& result, const Finding& finding, bool verbose) {
  const size_t most = verbose ? SIZE_MAX : 2;
  std::string out =
      Cat(Name(finding.cause), " (",
          finding.confidence == Confidence::kUnknown && finding.cause != Cause::kUnknown
              ? "possible"
              : Name(finding.confidence),
          ")\n", Wrapped("  ", Brief(result, finding.summary)));
  const auto row = [&](std::string_view label, std::string_view text) {
    out += Wrapped(Cat("    ", label, std::string(10 - label.size(), ' ')), Brief(result, text));
  };
  if (!finding.message.empty() && result.command == Command::kDoctor) row("error", finding.message);
  if (finding.symbols.size() > 1) row("missing", FirstFew(result, finding.symbols, most));
  if (!finding.affected.empty()) row("breaks", FirstFew(result, finding.affected, most));
  for (const std::string& line : finding.evidence)
    row(&line == finding.evidence.data() ? "evidence" : "", line);
  for (const Fix& fix : finding.fixes) {
    row(&fix == finding.fixes.data() ? "fix" : "or", fix.summary);
    if (!fix.command.empty()) Append(out, std::string(16, ' '), CommandLine(fix), '\n');
    if (!fix.conflicts.empty())
      row("", Cat("This goes against a declared requirement: ",
                  FirstFew(result, fix.conflicts, most), '.'));
  }
  return out + '\n';
}

std::string ErrorText(const ReportedError& error, size_t number) {
  std::string out = Cat("Error ", number, ": ");
  if (!error.symbol.empty()) {
    Append(out, "undefined symbol ", error.symbol, error.symbol_version.empty() ? "" : "@",
           error.symbol_version);
  } else if (error.kind == ReportedError::Kind::kVersion) {
    Append(out, error.symbol_version.empty() ? "no versions" : "no " + error.symbol_version, " in ",
           error.library);
  } else {
    Append(out, "cannot load ", error.library);
  }
  out = Printable(out) + '\n';
  if (Demangle(error.symbol) != error.symbol)
    out += Wrapped("  which is ", DemangleBriefly(error.symbol));
  if (!error.consumer.empty()) Append(out, "  needed by ", Printable(error.consumer), '\n');
  for (const std::string& repair : error.repairs) out += Wrapped("  repair: ", repair);
  return out + '\n';
}

std::string Heading(const Diagnosis& result) {
  std::string out;
  if (!result.subject.empty()) Append(out, Printable(result.subject), '\n');
  if (const std::optional<EnvironmentSummary>& environment = result.environment) {
    Append(out,
           Printable(Cat(environment->prefix, " (", environment->kind, ", Python ", result.python,
                         ", ", Name(result.platform->arch), ", ", environment->libc, ')')),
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

std::string Closing(const Diagnosis& result) {
  const auto any_fix = [&](auto test) {
    return std::ranges::any_of(
        result.findings, [&](const Finding& one) { return std::ranges::any_of(one.fixes, test); });
  };
  std::string out;
  if (any_fix([](const Fix& fix) { return fix.verified; }))
    out +=
        "A fix with a command loads in symdb's model. That symbols resolve does not prove that "
        "behaviour matches.\n";
  if (!result.wanted.empty() && result.command != Command::kCheck) {
    Append(out, result.indexed ? "" : "There is no index, so no versions are named. ",
           "--fetch indexes other builds of the packages in question.\n");
  }
  if (result.command == Command::kExplain) return out;
  const std::string count =
      result.findings.empty() ? "no problems" : Counted(result.findings.size(), "problem");
  return result.environment ? Cat(out, "Checked ",
                                  Counted(result.environment->checked, "module or library",
                                          "modules and libraries"),
                                  ": ", count, ".\n")
                            : Cat(out, "Found ", count, ".\n");
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): JsonWriter finds these by their argument's namespace.
void JsonFields(JsonWriter& json, const Fix& fix) {
  json.Field("summary", fix.summary);
  json.TextOrNull("command", CommandLine(fix));
  json.TextOrNull("package", fix.package);
  json.TextOrNull("version", fix.version);
  json.Field("verified", fix.verified);
  json.Field("conflicts", fix.conflicts);
}

void JsonFields(JsonWriter& json, const Finding& finding) {
  json.Field("cause", finding.cause);
  json.Field("confidence", finding.confidence);
  json.Field("summary", finding.summary);
  json.TextOrNull("message", finding.message);
  json.Field("symbols", finding.symbols);
  json.TextOrNull("library", finding.library);
  json.TextOrNull("consumer", finding.consumer);
  json.TextOrNull("provider", finding.provider);
  json.Field("affected", finding.affected);
  json.Field("evidence", finding.evidence);
  json.Field("fixes", finding.fixes);
  json.Field("error", finding.error);
  json.TextOrNull("id", finding.id);
}

void JsonFields(JsonWriter& json, const ReportedError& error) {
  json.Field("kind", error.kind);
  json.TextOrNull("symbol", error.symbol);
  json.TextOrNull("symbol_version", error.symbol_version);
  json.TextOrNull("library", error.library);
  json.TextOrNull("consumer", error.consumer);
  json.TextOrNull("provider", error.provider);
  json.Field("os", error.os);
  json.Field("repairs", error.repairs);
}

void JsonFields(JsonWriter& json, const Note& note) {
  json.Field("code", note.code);
  json.Field("summary", note.summary);
  json.Field("details", note.details);
}

void JsonFields(JsonWriter& json, const FoundLibrary& library) {
  json.Field("name", library.name);
  json.Field("path", library.path);
  json.Field("rule", library.rule);
  json.TextOrNull("needed_by", library.needed_by);
}

void JsonFields(JsonWriter& json, const EnvironmentSummary& environment) {
  json.Field("prefix", environment.prefix);
  json.Field("kind", environment.kind);
  json.Field("libc", environment.libc);
  json.Field("checked", environment.checked);
}

void JsonFields(JsonWriter& json, const ProviderRange& range) {
  json.Field("package", range.package);
  json.Field("declared", range.declared);
  json.TextOrNull("supported", range.proposed);
  json.Field("working", range.working);
  json.Field("failing", range.failing);
}
// NOLINTEND(misc-use-internal-linkage)

std::string ToText(const Diagnosis& result, bool verbose) {
  std::string out = Heading(result);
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
    out += FindingText(result, finding, verbose);
  }
  out += RangesText(result);
  for (const Note& note : result.notes) {
    const bool shown = verbose || result.command != Command::kDoctor;
    out += Wrapped("note: ",
                   Cat(note.summary, shown || note.details.empty() ? "" : " (-v lists them.)"));
    for (const std::string& detail :
         shown ? std::span(note.details) : std::span<const std::string>())
      out += Wrapped("      - ", Brief(result, detail));
  }
  return out + Closing(result);
}

std::string ToJson(const Diagnosis& result) {
  JsonWriter json;
  json.Field("errors", result.errors);
  json.Field("findings", result.findings);
  json.Field("notes", result.notes);
  json.Field("environment", result.environment);
  json.TextOrNull("python", result.python);
  json.TextOrNull("arch", result.platform ? Name(result.platform->arch) : "");
  json.Field("has_index", result.indexed);
  if (result.command == Command::kDoctor) json.Field("libraries", result.libraries);
  if (result.command == Command::kCheck) json.Field("requirements", result.ranges);
  return json.Finish();
}

}  // namespace symdb
