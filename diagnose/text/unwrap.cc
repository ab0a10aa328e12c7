#include "diagnose/text/unwrap.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "core/pasted_text.h"
#include "core/text.h"
#include "core/utf8.h"

namespace symdb {
namespace {

// As in JSON, a notebook or a Python repr.
std::string Unescape(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    out += ConsumeWhile(text, [](char c) { return c != '\\'; });
    if (!ConsumePrefix(text, "\\")) break;
    const size_t digits = text.starts_with('u') ? 4 : 2;
    const std::optional<std::string> code =
        text.size() > digits && (text[0] == 'u' || text[0] == 'x') ? FromHex(text.substr(1, digits))
                                                                   : std::nullopt;
    if (code) {
      char32_t value = 0;
      for (const char byte : *code) value = value << 8 | static_cast<uint8_t>(byte);
      AppendUtf8(out, value);
      text.remove_prefix(1 + digits);
    } else if (const size_t at = std::string_view("ntr\"'/\\").find(text.substr(0, 1));
               at != std::string_view::npos && !text.empty()) {
      out += "\n\t\r\"'/\\"[at];
      text.remove_prefix(1);
    } else if (!text.starts_with('_') && !text.starts_with('`')) {  // Markdown's escapes.
      out += '\\';
    }
  }
  return out;
}

}  // namespace

std::string Unwrap(std::string_view bytes) {
  static const RE2 kWindowsPath(R"(\b[A-Z]:\\[^\\n])");
  std::string text = CleanPastedText(bytes);
  if (Contains(text, "\\") && !RE2::PartialMatch(text, kWindowsPath))
    text = CleanPastedText(Unescape(text));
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
  for (const std::string_view original : Split(text, '\n')) {
    std::string line(original);
    RE2::Replace(&line, kPrefix, "");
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
