// The process between symdb and the user's command.
//
// `run -- sh -c 'nohup job > result.csv &'` ends at once, and its job goes on. The job still has
// the variables of the trace, and if the trace's folder were gone, the loader would write into
// result.csv instead. If it still has the pipe that symdb read, it dies once nobody reads that. So
// the folder and the pipes belong to a process of their own, which adopts each descendant of the
// command, and ends after the last.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "core/os/file.h"
#include "core/os/watch/watch.h"

namespace symdb {

struct KeeperJob : WatchRequest {
  sigset_t signal_mask{};  // The command's.
  // The keeper fills these, and leaves them alone once it has reported.
  File printed;
  File trace;
};

// It is sent when the command itself has ended.
struct KeeperReport {
  int start_error = 0;  // As errno.
  int status = 0;       // As from waitpid.
  bool has_survivors = false;
  bool printed_more = false;  // Than is kept.
  bool has_own_trace = false;
  bool lacked_room = false;
  std::array<char, 1024> untraced{};  // The path of a Python that ran without the trace, or empty.
};

// For a process that was just forked. On the socket `symdb`, it reads the number of each signal
// that symdb has got, and sends the report.
[[noreturn]] void Keep(KeeperJob& job, int symdb);

}  // namespace symdb
