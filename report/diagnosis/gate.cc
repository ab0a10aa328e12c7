// The answer of `check` for a pull request: as Markdown and as GitHub's annotations.

#include "report/diagnosis/gate.h"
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
  const std::string_view if_none = result.inconclusive.ok() ? "no problems" : "no verdict";
  return Cat("Checked ", Counted(result.files.size(), "file"), ": ",
             problems == 0 ? if_none : Counted(problems, "problem"), ".",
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
    const std::string command = CommandOf(fix);
    lines.push_back(
        Cat("Fix: ", SummaryOf(fix, finding), command.empty() ? "" : " Run: ", command));
  }
  return lines;
}

std::string PercentEncoded(std::string_view text, bool (*is_plain)(char)) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string out;
  for (const char c : text)
    is_plain(c) ? Append(out, c)
                : Append(out, '%', kDigits[static_cast<uint8_t>(c) >> 4], kDigits[c & 15]);
  return out;
}

std::string Annotation(std::string_view level, const std::string& path, uint64_t line,
                       std::string_view title, std::string_view text) {
  const auto in_text = [](char c) { return c != '%' && c != '\n'; };
  const auto in_property = [](char c) { return c != '%' && c != ':' && c != ','; };
  return Cat("::", level, " file=", PercentEncoded(Printable(path), in_property),
             line == 0 ? "" : Cat(",line=", line), ",title=symdb ", title,
             "::", PercentEncoded(text, in_text), '\n');
}

}  // namespace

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

uint64_t LineOfPackage(const Diagnosis& diagnosis, std::string_view name) {
  const auto found = std::ranges::find(diagnosis.locked, name, &JudgedPackage::name);
  return found != diagnosis.locked.end() ? found->line : 0;
}

// That of the package which the first fix changes, as the likeliest to be in the pull request.
uint64_t LineOfFinding(const Diagnosis& diagnosis, const Finding& finding) {
  const std::optional<PackageRef> to_change =
      finding.fixes.empty() ? std::nullopt : finding.fixes[0].Package();
  for (const std::optional<PackageRef>& package :
       {to_change, finding.consumer_package, finding.provider.package}) {
    if (const uint64_t line = package ? LineOfPackage(diagnosis, package->name) : 0; line != 0)
      return line;
  }
  return 0;
}

std::string ToText(const CheckedFiles& result) { return AllText(result, ToText); }
std::string ToVerboseText(const CheckedFiles& result) { return AllText(result, ToVerboseText); }

std::string ToMarkdown(const CheckedFiles& result) {
  std::string out;
  for (const auto& [path, diagnosis] : result.files) {
    Append(out, "### ", MarkdownText(path), "\n\n");
    if (std::ranges::any_of(diagnosis.unchecked, StandsInWayOfPass)) {
      out += "**Some packages could not be checked.**\n\n";
    } else if (diagnosis.findings.empty()) {
      out += "No problems in what could be checked.\n";
    }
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
      out += Annotation("error", path, LineOfFinding(diagnosis, finding), Name(finding.cause),
                        WholeMessage(finding));
    for (const Unchecked& item : diagnosis.unchecked) {
      if (StandsInWayOfPass(item))
        out += Annotation("warning", path, LineOfPackage(diagnosis, item.subject), "not-checked",
                          Printable(Cat("Not checked: ", WordsOf(item), '.')));
    }
    std::vector<std::string> remarks = Remarks(diagnosis);
    for (std::string& remark : remarks) remark = Printable(remark);
    if (!remarks.empty()) out += Annotation("notice", path, 0, "notes", Join(remarks, "\n"));
  }
  return out + Tally(result);
}

}  // namespace symdb
