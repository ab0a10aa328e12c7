#include "diagnose/check/baseline.h"

#include <algorithm>
#include <set>

#include "core/base/pasted_text.h"

namespace symdb {
namespace {

std::string AsOneLine(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~' || c == '#'; }, '?');
  return text;
}

std::vector<std::string> LinesOf(const std::string& id, std::span<const std::string> symbols) {
  if (symbols.empty()) return {id};
  std::vector<std::string> lines;
  for (const std::string& symbol : symbols) lines.push_back(AsOneLine(Cat(id, ' ', symbol)));
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::string FindingId(Cause cause, std::string_view subject) {
  return AsOneLine(Cat(Name(cause), ' ', Trim(subject)));
}

void ApplyBaseline(std::string_view baseline, Diagnosis& result) {
  const std::string text = CleanPastedText(baseline);
  std::set<std::string_view> lines;
  for (const std::string_view line : Split(text, '\n'))
    lines.insert(Trim(line.substr(0, line.find('#'))));
  const auto lists = [&lines](const std::string& id, const Finding& finding) {
    return !id.empty() &&
           std::ranges::all_of(LinesOf(id, finding.symbols),
                               [&lines](const std::string& line) { return lines.contains(line); });
  };
  AcceptedFindings accepted;
  std::erase_if(result.findings, [&](const Finding& finding) {
    const bool listed = lists(finding.id, finding) || lists(finding.former_id, finding);
    if (listed) accepted.ids.push_back(finding.id);
    return listed;
  });
  for (Unchecked& item : result.unchecked)
    item.is_accepted |= IsUnseenCode(item) && lines.contains(AsOneLine(IdOfUnseen(item)));
  if (!accepted.ids.empty()) result.notes.emplace_back(std::move(accepted));
}

std::string BaselineOf(const CheckedFiles& checked) {
  std::string text = "# Findings that `symdb check --baseline` accepts, one a line.\n";
  std::set<std::string> written;
  for (const CheckedFiles::File& file : checked.files) {
    for (const Finding& finding : file.diagnosis.findings) {
      for (const std::string& line : LinesOf(finding.id, finding.symbols)) {
        if (written.insert(line).second) Append(text, line, '\n');
      }
    }
    for (const Unchecked& item : file.diagnosis.unchecked) {
      if (!StandsInWayOfPass(item)) continue;
      const std::string line = AsOneLine(IdOfUnseen(item));
      if (written.insert(line).second) Append(text, line, '\n');
    }
  }
  return text;
}

}  // namespace symdb
