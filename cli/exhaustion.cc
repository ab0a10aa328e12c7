#include "cli/exhaustion.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

#include "cli/parser.h"

namespace symdb::cli {

void EndOnException() {
  if (std::current_exception() == nullptr) std::abort();
  try {
    throw;
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\nhint: `ulimit -a` shows the limits on it\n", stderr);
  } catch (const std::exception& error) {
    // The standard library and TBB both give only this text for a thread that cannot start.
    if (std::strstr(error.what(), std::strerror(EAGAIN)) != nullptr) {
      std::fputs(
          "error: cannot start a thread\n"
          "hint: `ulimit -a` shows the limits on processes and memory\n",
          stderr);
    } else {
      std::fprintf(stderr, "error: %s\n", error.what());
    }
  }
  std::_Exit(static_cast<int>(Exit::kCannotRun));
}

}  // namespace symdb::cli
