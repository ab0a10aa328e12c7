// Reads what glibc's loader writes under LD_DEBUG=files,libs.
//
// A package that catches the error of a dlopen leaves no other sign of it. In the trace an open
// that works looks like this, and one that fails stops before its last two lines:
//
//   file=/x/_C.so [0];  dynamically loaded by python [0]
//   file=/x/_C.so [0];  generating link map
//   file=libc10.so [0];  needed by /x/_C.so [0]
//   file=libc10.so [0];  generating link map
//   calling init: /x/_C.so
//   opening file=/x/_C.so [0]; direct_opencount=1
//
// A missing symbol or version gets a line of its own. A library that is not found is the last one
// that was needed and got no link map. dlsym writes the same errors, but never within an open that
// has not reached its initialisers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/results/reported_error.h"

namespace symdb {

struct FailedOpen {
  std::string opened;   // As dlopen was given it.
  std::string message;  // As dlerror would give it. Empty if the trace does not say.
  bool found = false;   // Otherwise the program only probed for a library that is not there.
};

struct LoaderTrace {
  std::vector<FailedOpen> failures;         // Without those that worked at a later try.
  bool has_more_failures = false;           // They are past the limit.
  std::vector<std::string> opened;          // Paths, in order.
  std::vector<std::string> initialised;     // Likewise, with the libraries that they need.
  std::string starting;                     // A library whose initialiser never returned.
  std::optional<std::string> library_path;  // As the last process that searched it had it.
};

// Adds one file of the trace, which may have the lines of several processes.
void ReadLoaderTrace(std::string_view text, LoaderTrace& trace);

}  // namespace symdb
