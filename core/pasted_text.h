// Text as it arrives from a clipboard, a pipe or a saved file.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Gives UTF-8 with "\n" line ends, from UTF-8 or UTF-16. Drops terminal escapes, NULs and invisible
// characters, and turns typographic quotes, spaces and ellipses into ASCII.
std::string CleanPastedText(std::string_view bytes);

}  // namespace symdb
