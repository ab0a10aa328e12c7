#include "core/os/watch/watch.h"

namespace symdb {

// NOLINTNEXTLINE(performance-unnecessary-value-param): Linux's takes it over.
StatusOr<WatchedRun> Watch(WatchRequest /*request*/) {
  return Invalid(
      "`symdb run` is left out on Windows, whose loader writes no trace: use `symdb fix -- "
      "COMMAND`, or give the command's error to `symdb explain`");
}

}  // namespace symdb
