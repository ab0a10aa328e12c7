#pragma once

#include <cstdio>
#include <string_view>

#include "cli/command.h"
#include "report/report.h"

namespace symdb::cli {

// Results go to standard output; main checks at the end that they were written.
inline void Print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }
// Progress, warnings and errors.
inline void PrintError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

// Prints the result in the form that was asked for.
template <class Result, class... TextOptions>
Exit Answer(const Invocation& invocation, bool success, const Result& result,
            TextOptions... options) {
  Print(invocation.Has("json") ? ToJson(result) : ToText(result, options...));
  return success ? Exit::kSuccess : Exit::kNegative;
}

}  // namespace symdb::cli
