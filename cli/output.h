#pragma once

#include <cstdio>
#include <string_view>

namespace symdb::cli {

// Results go to standard output; main checks at the end that they were written.
inline void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }
// Progress, warnings and errors.
inline void PrintError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace symdb::cli
