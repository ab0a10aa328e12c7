// The answer of `check` for a pull request: as Markdown, as GitHub's annotations and as SARIF.
#include <set>

#include <algorithm>
#include "report/diagnosis/wording.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string Tally(const CheckedFiles& result) {
  uint64_t problems = 0;
  uint64_t unseen = 0;
  for (const CheckedFiles::File& file : result.files) {
    problems += file.diagnosis.findings.size();
    unseen += std::ranges::count_if(file.diagnosis.unchecked, IsUnseenPackage);
  }
  return Cat("Checked ", Counted(result.files.size(), "file"), ": ",
             problems == 0 ? "no problems" : Counted(problems, "problem"), ".",
             unseen == 0 ? "" : Cat(' ', Counted(unseen, "package"), " could not be checked."),
             '\n');
}

std::string AllText(const CheckedFiles& result, std::string (*render)(const Diagnosis&)) {
  if (result.just_one) return render(result.files[0].diagnosis);
  std::string out;
  for (const CheckedFiles::File& file : result.files) Append(out, render(file.diagnosis), '\n');
  return out + Tally(result);
}

std::vector<std::string> DetailLines(const Finding& finding) {
  std::vector<std::string> lines;
  if (SummaryOf(finding) != HeadlineOf(finding)) lines.push_back(SummaryOf(finding));
  std::ranges::move(EvidenceLines(finding), std::back_inserter(lines));
  for (const Fix& fix : finding.fixes) {
    const std::string command = CommandOf(fix, finding);
    lines.push_back(
        Cat("Fix: ", SummaryOf(fix, finding), command.empty() ? "" : " Run: ", command));
  }
  return lines;
}

std::string WholeMessage(const Finding& finding) {
  std::string text = Printable(HeadlineOf(finding));
  for (const std::string& line : DetailLines(finding)) Append(text, '\n', Printable(line));
  return text;
}

std::vector<std::string> Remarks(const Diagnosis& diagnosis) {
  std::vector<std::string> remarks;
  for (const Note& note : diagnosis.notes) {
    if (!std::holds_alternative<NotChecked>(note)) remarks.push_back(WordsOf(note).summary);
  }
  for (const Unchecked& item : AllUnchecked(diagnosis))
    remarks.push_back(Cat("Not checked: ", WordsOf(item), '.'));
  return remarks;
}

std::string PercentEncoded(std::string_view text, bool (*is_plain)(char)) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string out;
  for (const char c : text)
    is_plain(c) ? Append(out, c)
                : Append(out, '%', kDigits[static_cast<uint8_t>(c) >> 4], kDigits[c & 15]);
  return out;
}

std::string Annotation(std::string_view level, const std::string& path, std::string_view title,
                       std::string_view text) {
  const auto in_text = [](char c) { return c != '%' && c != '\n'; };
  const auto in_property = [](char c) { return c != '%' && c != ':' && c != ','; };
  return Cat("::", level, " file=", PercentEncoded(Printable(path), in_property), ",title=symdb ",
             title, "::", PercentEncoded(text, in_text), '\n');
}

void SarifText(JsonWriter& json, std::string_view key, std::string_view text) {
  json.Object(key, [&] { json.Field("text", text); });
}

void SarifPlace(JsonWriter& json, const std::string& path) {
  const auto in_address = [](char c) { return IsWordChar(c) || c == '/' || c == '.' || c == '-'; };
  json.Array("locations", [&] {
    json.Item([&] {
      json.Object("physicalLocation", [&] {
        json.Object("artifactLocation", [&] {
          json.Field("uri",
                     Cat(path.starts_with('/') ? "file://" : "", PercentEncoded(path, in_address)));
        });
        json.Object("region", [&] { json.Field("startLine", 1); });
      });
    });
  });
}

void SarifTool(JsonWriter& json, const CheckedFiles& result) {
  std::set<Cause> causes;
  for (const CheckedFiles::File& file : result.files) {
    for (const Finding& finding : file.diagnosis.findings) causes.insert(finding.cause);
  }
  json.Field("name", "symdb");
  json.Array("rules", [&] {
    for (const Cause cause : causes) json.Item([&] { json.Field("id", cause); });
  });
}

void SarifResult(JsonWriter& json, const std::string& path, const Finding& finding) {
  json.Field("ruleId", finding.cause);
  json.Field("level", "error");
  // Brackets would make a link.
  SarifText(json, "message", ReplaceAll(ReplaceAll(WholeMessage(finding), "[", "\\["), "]", "\\]"));
  SarifPlace(json, path);
  json.Object("partialFingerprints", [&] { json.Field("symdbId/v1", finding.id); });
}

void SarifRemarks(JsonWriter& json, const CheckedFiles& result) {
  for (const auto& [path, diagnosis] : result.files) {
    for (const std::string& remark : Remarks(diagnosis)) {
      json.Item([&] {
        json.Field("level", "note");
        SarifText(json, "message", Printable(remark));
        SarifPlace(json, path);
      });
    }
  }
}

void SarifRun(JsonWriter& json, const CheckedFiles& result) {
  json.Object("tool", [&] { json.Object("driver", [&] { SarifTool(json, result); }); });
  json.Array("invocations", [&] {
    json.Item([&] {
      json.Field("executionSuccessful", true);
      json.Array("toolExecutionNotifications", [&] { SarifRemarks(json, result); });
    });
  });
  json.Array("results", [&] {
    for (const auto& [path, diagnosis] : result.files) {
      for (const Finding& finding : diagnosis.findings)
        json.Item([&] { SarifResult(json, path, finding); });
    }
  });
}

}  // namespace

std::string ToText(const CheckedFiles& result) { return AllText(result, ToText); }
std::string ToVerboseText(const CheckedFiles& result) { return AllText(result, ToVerboseText); }

std::string ToMarkdown(const CheckedFiles& result) {
  std::string out;
  for (const auto& [path, diagnosis] : result.files) {
    Append(out, "### ", MarkdownText(path), "\n\n",
           diagnosis.findings.empty() ? "No problems in what could be checked.\n" : "");
    for (const Finding& finding : diagnosis.findings) {
      Append(out, "- **", MarkdownText(HeadlineOf(finding)), "** (", Name(finding.cause), ", ",
             Name(finding.confidence), ")\n");
      for (const std::string& line : DetailLines(finding))
        Append(out, "  - ", MarkdownText(line), '\n');
    }
    const std::vector<std::string> remarks = Remarks(diagnosis);
    out += remarks.empty() ? "" : "\nNotes:\n\n";
    for (const std::string& remark : remarks) Append(out, "- ", MarkdownText(remark), '\n');
    out += '\n';
  }
  return out + Tally(result);
}

std::string ToAnnotations(const CheckedFiles& result) {
  std::string out;
  for (const auto& [path, diagnosis] : result.files) {
    for (const Finding& finding : diagnosis.findings)
      out += Annotation("error", path, Name(finding.cause), WholeMessage(finding));
    std::vector<std::string> remarks = Remarks(diagnosis);
    for (std::string& remark : remarks) remark = Printable(remark);
    if (!remarks.empty()) out += Annotation("notice", path, "notes", Join(remarks, "\n"));
  }
  return out + Tally(result);
}

std::string ToSarif(const CheckedFiles& result) {
  JsonWriter json(JsonWriter::Document::kForeign);
  json.Field("version", "2.1.0");
  json.Array("runs", [&] { json.Item([&] { SarifRun(json, result); }); });
  return json.Finish();
}

}  // namespace symdb
