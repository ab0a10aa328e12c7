#include "core/pasted_text.h"

#include <algorithm>

#include "core/text.h"
#include "core/utf8.h"

namespace symdb {
namespace {

// Without a byte order mark, UTF-16 shows by the zero in every other byte of ASCII text.
std::optional<std::string> FromUtf16(std::string_view bytes) {
  size_t zeros[2] = {0, 0};
  const size_t sample = std::min<size_t>(bytes.size(), 256);
  for (size_t i = 0; i < sample; ++i) zeros[i % 2] += size_t{bytes[i] == 0};
  const bool little = bytes.starts_with("\xff\xfe") || (zeros[1] > sample / 4 && zeros[0] < 2);
  const bool big = bytes.starts_with("\xfe\xff") || (zeros[0] > sample / 4 && zeros[1] < 2);
  if (!little && !big) return std::nullopt;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + size_t{little}]) << 8 |
           static_cast<uint8_t>(bytes[at + size_t{!little}]);
  };
  std::string out;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0xd800 >> 10 && at + 3 < bytes.size()) {
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at += 2) & 0x3ff);
    }
    AppendUtf8(out, code);
  }
  return out;
}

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

std::string CleanPastedText(std::string_view bytes) {
  const std::optional<std::string> decoded = FromUtf16(bytes);
  std::string_view text = decoded ? *decoded : bytes;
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
