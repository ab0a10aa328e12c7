// Text from packages is untrusted. It passes through one of these before it is shown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace symdb {

// Writes bytes that are not UTF-8 as \xNN. For JSON, which escapes control characters itself.
std::string ValidUtf8(std::string_view text);

// Also writes control characters, and those that reorder or hide text, as \xNN. For terminals.
std::string Printable(std::string_view text);

// One word of a POSIX shell command, printable.
std::string ShellWord(std::string_view text);
// The same for both cmd.exe and PowerShell. Nothing if either would expand a part of it.
std::optional<std::string> WindowsShellWord(std::string_view text);

// Whether it is printable ASCII, without double quotes and backslashes.
inline bool IsPlainAscii(std::string_view text) {
  uint8_t other = 0;  // No early exit, so that the loop is vectorised.
  for (const char c : text) {
    other |=
        uint8_t{static_cast<uint8_t>(c - ' ') > '~' - ' '} | uint8_t{c == '"'} | uint8_t{c == '\\'};
  }
  return other == 0;
}

}  // namespace symdb
