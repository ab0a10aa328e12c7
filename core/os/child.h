// The one way to start another program.
//
// The C++ library has this file and channel.h compiled in, so both use only the standard library.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace symdb {

struct ChildRequest {
  std::string program;                 // Its path.
  std::vector<std::string> arguments;  // From the program's name on.
  // As NAME=VALUE. Otherwise it gets this process's.
  std::optional<std::vector<std::string>> variables;
  // Files for its output and its errors. If they are named, it has no input. Otherwise it shares
  // this process's three streams.
  std::string output_file;
  std::string error_file;
  bool has_own_group =
      false;  // So Ctrl-C does not reach it, and WatchChild can end all that it starts.
  std::optional<int> kept_descriptor;  // It stays open in the child, under its number.
  // The signals that it starts with blocked. Otherwise they are those of this thread.
  std::optional<std::vector<int>> blocked_signals;
};

struct Child {
  int id = 0;
  int group = 0;        // On Windows, where it is not the same.
  int start_error = 0;  // As errno. If it is set, there is no child.
};

Child StartChild(const ChildRequest& request);
// Its exit status. Nothing if a signal ended it, or if it was killed for passing the limit.
std::optional<int> AwaitChild(const Child& child,
                              std::optional<std::chrono::seconds> limit = std::nullopt);

struct ChildEnd {
  std::optional<int> exit_status;
  std::optional<int> signal;  // On Windows, the one that a crash of its kind gives on Linux.
};
// For a child that has its own group. Asks `must_stop` many times a second, and kills the group if
// it says so. When the child ends, what is left of the group is killed too.
ChildEnd WatchChild(const Child& child, const std::function<bool()>& must_stop);

// These two are for the C++ library, which Windows does not have.
// For telling this process from a copy that fork has made of it.
int OwnProcessId();
// The file of the shared library that this code is in.
std::string PathOfOwnLibrary();

}  // namespace symdb
