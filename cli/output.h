#pragma once

#include <cstdio>
#include <string_view>

#include "core/os/terminal.h"

namespace symdb::cli {

// Results go to standard output; main checks at the end that they were written.
inline void Print(std::string_view text) { WriteToStream(stdout, text); }
// Progress, warnings and errors.
inline void PrintError(std::string_view text) { WriteToStream(stderr, text); }

}  // namespace symdb::cli
