// Text as it arrives from a clipboard, a pipe or a saved file.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Gives "\n" line ends. Drops terminal escapes, NULs and invisible characters, and turns
// typographic quotes, spaces and ellipses into ASCII. Not for a file that a tool would read.
std::string CleanPastedText(std::string_view text);

}  // namespace symdb
