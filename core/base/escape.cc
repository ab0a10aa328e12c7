#include "core/base/escape.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace symdb {
namespace {

bool IsUnsafeToShow(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || (c >= 0x200b && c <= 0x200f) ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x2069) || c == 0xfeff;
}

std::string Escape(std::string_view text, bool for_terminal) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Utf8Char next = DecodeUtf8(text);
    const std::string_view bytes = text.substr(0, next.size);
    if (next.valid && !(for_terminal && IsUnsafeToShow(next.code))) {
      out.append(bytes);
    } else {
      for (const char& byte : bytes) Append(out, "\\x", ToHex({&byte, 1}));
    }
    text.remove_prefix(next.size);
  }
  return out;
}

}  // namespace

std::string ValidUtf8(std::string_view text) { return Escape(text, false); }
std::string Printable(std::string_view text) { return Escape(text, true); }

std::string ShellWord(std::string_view text) {
  const auto plain = [](char c) { return IsWordChar(c) || Contains("@%+=:,./-", {&c, 1}); };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  return Cat('\'', ReplaceAll(Printable(text), "'", "'\\''"), '\'');
}

std::optional<std::string> WindowsShellWord(std::string_view text) {
  if (text.find_first_of("\"%$`") != std::string_view::npos || text.ends_with('\\') ||
      Printable(text) != text || Contains(text, "\n"))
    return std::nullopt;
  // PowerShell also takes typographic quotation marks for its own.
  for (const std::string_view mark : {"\u201c", "\u201d", "\u201e"}) {
    if (Contains(text, mark)) return std::nullopt;
  }
  const auto plain = [](char c) { return IsWordChar(c) || Contains("+=:./\\-", {&c, 1}); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return Cat('"', text, '"');
}

}  // namespace symdb
