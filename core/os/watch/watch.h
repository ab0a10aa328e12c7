// Runs a command with the loader's trace on, and keeps what it prints. keeper.h has the method.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/base/status.h"

namespace symdb {

struct WatchRequest {
  std::string program;  // Its path.
  std::vector<std::string> command;
  std::vector<std::string> variables;
  bool quiet_output = false;  // Its standard output goes to standard error.
};

struct WatchedRun {
  std::optional<int> exit_status;
  std::optional<int> signal;  // That ended it.
  std::string printed;
  bool printed_more = false;  // Than is kept.
  std::string trace;
  bool has_own_trace = false;  // The user's variables had already turned one on.
  bool lacked_room = false;    // For the trace.
  std::string untraced;        // The path of a Python that ran without the trace.
};

// A signal that is sent to this process is passed on, and if the command dies of it, so does this
// process. It must have no other thread yet.
StatusOr<WatchedRun> Watch(WatchRequest request);

}  // namespace symdb
