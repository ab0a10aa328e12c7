#include "core/base/pasted_text.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace symdb {
namespace {

// `text` follows an escape character.
void SkipTerminalEscape(std::string_view& text) {
  if (ConsumePrefix(text, "]")) {  // A title or a link, up to a bell or the next escape.
    ConsumeWhile(text, [](char c) { return c != '\a' && c != '\033' && c != '\n'; });
    ConsumePrefix(text, "\a");
    return;
  }
  const char last_inner = ConsumePrefix(text, "[") ? '?' : '/';
  ConsumeWhile(text, [last_inner](char c) { return c >= ' ' && c <= last_inner; });
  if (!text.empty() && text.front() > ' ') text.remove_prefix(1);
}

std::optional<std::string_view> AsciiFor(char32_t c) {
  if (c == 0 || c == 0xad || c == 0xfeff || c == 0x2060 || (c >= 0x200b && c <= 0x200f)) return "";
  if (c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x202f || c == 0x3000) return " ";
  if (c == 0x2018 || c == 0x2019) return "'";
  if (c == 0x201c || c == 0x201d) return "\"";
  if (c == 0x2010 || c == 0x2011) return "-";
  if (c == 0x2026) return "...";
  if (c == 0x85 || c == 0x2028 || c == 0x2029) return "\n";
  return std::nullopt;
}

}  // namespace

std::string CleanPastedText(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (true) {
    out += ConsumeWhile(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; });
    if (text.empty()) return out;
    if (ConsumePrefix(text, "\033")) {
      SkipTerminalEscape(text);
    } else if (!ConsumeWhile(text, [](char c) { return c == '\r'; }).empty()) {
      if (!text.starts_with('\n')) out += '\n';
    } else {
      const Utf8Char next = DecodeUtf8(text);
      const std::string_view same = text.substr(0, next.size);
      out += next.valid ? AsciiFor(next.code).value_or(same) : same;
      text.remove_prefix(next.size);
    }
  }
}

}  // namespace symdb
