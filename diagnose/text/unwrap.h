// Takes off what logs, notebooks, forums and terminals put around a program's output.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

// Undoes escapes, and drops line prefixes and box borders.
std::string Unwrap(std::string_view pasted);

// Joins the lines that a terminal may have broken at its edge: those as long as the longest.
std::string JoinFullLines(std::string_view text);

}  // namespace symdb
