// Text from packages is untrusted. It passes through one of these before it is shown.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Writes bytes that are not UTF-8 as \xNN. For JSON, which escapes control characters itself.
std::string ValidUtf8(std::string_view text);

// Also writes control characters, and those that reorder or hide text, as \xNN. For terminals.
std::string Printable(std::string_view text);

// One word of a POSIX shell command, printable.
std::string ShellWord(std::string_view text);

bool IsPrintableAscii(std::string_view text);

}  // namespace symdb
