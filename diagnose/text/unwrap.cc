#include "diagnose/text/unwrap.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/escaping.h"
#include "core/base/pasted_text.h"
#include "core/base/text.h"

namespace symdb {
namespace {

// Decodes the escapes of JSON, a notebook or a Python repr, and drops those of Markdown. Each is
// taken alone, since a post mixes escaped text with plain.
std::string Unescape(std::string_view line) {
  static const RE2 kEscape(R"(\\(?:([/_`])|[ntr"'\\]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}))",
                           RE2::Latin1);
  const re2::StringPiece whole(line.data(), line.size());
  std::string out;
  std::array<re2::StringPiece, 2> match;
  size_t done = 0;
  while (kEscape.Match(whole, done, whole.size(), RE2::UNANCHORED, match.data(), match.size())) {
    const size_t start = match[0].data() - line.data();
    std::string decoded(match[1]);
    if (decoded.empty() && !absl::CUnescape({match[0].data(), match[0].size()}, &decoded))
      decoded = std::string(match[0]);
    Append(out, line.substr(done, start - done), decoded);
    done = start + match[0].size();
  }
  return out.append(line.substr(done));
}

// A backslash is itself in a line that has a Windows path, such as c:\users\nick.
std::string UnescapeLines(std::string_view text) {
  static const RE2 kWindowsPath(R"((?:^|[\s'"(=])[A-Za-z]:\\[^\\])", RE2::Latin1);
  std::string out;
  for (const std::string_view line : Split(text, '\n')) {
    const bool plain =
        !Contains(line, "\\") || RE2::PartialMatch({line.data(), line.size()}, kWindowsPath);
    Append(out, plain ? std::string(line) : Unescape(line), '\n');
  }
  out.pop_back();
  return out;
}

}  // namespace

std::string Unwrap(std::string_view pasted) {
  std::string text = CleanPastedText(pasted);
  if (Contains(text, "\\")) text = CleanPastedText(UnescapeLines(text));
  if (Contains(text, "%20")) text = CleanPastedText(PercentDecode(text));
  constexpr std::pair<std::string_view, std::string_view> kEntities[] = {
      {"&quot;", "\""}, {"&#39;", "'"},  {"&#x27;", "'"}, {"&lt;", "<"},
      {"&gt;", ">"},    {"&nbsp;", " "}, {"&amp;", "&"},  {"<br>", "\n"}};
  for (const auto& [entity, plain] : kEntities) text = ReplaceAll(text, entity, plain);

  // Quoting, boxes, pytest, time stamps, docker, compose, ranks, and a notebook's strings.
  static const RE2 kPrefix(
      R"re(^(?:\s*(?:>\s|[│┃║|]\s?|E\s{2,}|\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\s|#\d+\s[\d.]+\s|[\w.-]+[_-]\d+\s+\|\s|\[rank\d+\]:\s?|\(\w+ pid=\d+\)\s))+)re");
  static const RE2 kSuffix(R"(\s*[│┃║]?\s*$)");
  std::string out;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view original = ConsumeWhile(rest, [](char c) { return c != '\n'; });
    ConsumePrefix(rest, "\n");
    if (original.empty() && out.ends_with("\n\n")) continue;
    std::string line(original);
    // Each prefix ends in a space or a mark, and most lines of a huge text are not worth a search.
    if (!std::ranges::all_of(original, IsWordChar)) RE2::Replace(&line, kPrefix, "");
    if (!line.empty() && (IsSpace(line.back()) || static_cast<uint8_t>(line.back()) >= 0x80) &&
        (Contains(original, "│") || Contains(original, "┃") || Contains(original, "║")))
      RE2::Replace(&line, kSuffix, "");
    Append(out, line, '\n');
  }
  return out;
}

std::string JoinFullLines(std::string_view text) {
  constexpr size_t kNarrowest = 40;
  const std::vector<std::string_view> lines = Split(text, '\n');
  // Prose around a pasted block may be longer, so the commonest length of long lines counts too.
  std::map<size_t, size_t> counts;
  for (const std::string_view line : lines) {
    if (line.size() >= kNarrowest) ++counts[line.size()];
  }
  if (counts.empty()) return std::string(text);
  const auto [common, count] = *std::ranges::max_element(
      counts, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
  const size_t width = count >= 2 && common >= 72 ? common : counts.rbegin()->first;
  std::string out;
  for (const std::string_view line : lines) Append(out, line, line.size() == width ? "" : "\n");
  return out;
}

}  // namespace symdb
