#include "core/os/child.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <thread>

namespace symdb {
namespace {

std::vector<char*> PointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void ArrangeFiles(const ChildRequest& request, posix_spawn_file_actions_t& actions) {
  if (request.kept_descriptor)
    posix_spawn_file_actions_adddup2(&actions, *request.kept_descriptor, *request.kept_descriptor);
  if (request.output_file.empty()) return;
  constexpr int kOverwrite = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, request.output_file.c_str(), kOverwrite,
                                   0666);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, request.error_file.c_str(), kOverwrite,
                                   0666);
}

void ArrangeSignals(const ChildRequest& request, posix_spawnattr_t& attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);  // symdb ignores it, and the child would inherit that.
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  for (const int signal : request.blocked_signals.value_or(std::vector<int>()))
    sigaddset(&signals, signal);
  posix_spawnattr_setsigmask(&attributes, &signals);
  int flags = POSIX_SPAWN_SETSIGDEF;
  if (request.blocked_signals) flags |= POSIX_SPAWN_SETSIGMASK;
  if (request.has_own_group) flags |= POSIX_SPAWN_SETPGROUP;
  posix_spawnattr_setflags(&attributes, static_cast<int16_t>(flags));
}

}  // namespace

Child StartChild(const ChildRequest& request) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  ArrangeFiles(request, actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  ArrangeSignals(request, attributes);
  Child child;
  child.start_error =
      posix_spawn(&child.id, request.program.c_str(), &actions, &attributes,
                  PointersTo(request.arguments).data(),
                  request.variables ? PointersTo(*request.variables).data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return child;
}

std::optional<int> AwaitChild(const Child& child, std::optional<std::chrono::seconds> limit) {
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  while (true) {
    const pid_t ended = waitpid(child.id, &status, limit ? WNOHANG : 0);
    if (ended == child.id) break;
    if (ended < 0 && errno != EINTR) return std::nullopt;
    if (limit && std::chrono::steady_clock::now() - start > *limit) kill(child.id, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

ChildEnd WatchChild(const Child& child, const std::function<bool()>& must_stop) {
  ChildEnd end;
  // It is not reaped yet, so that no other group can get its number.
  for (siginfo_t info{};
       waitid(P_PID, child.id, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;) {
    if (must_stop()) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  kill(-child.id, SIGKILL);
  int status = 0;
  while (waitpid(child.id, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status)) end.exit_status = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) end.signal = WTERMSIG(status);
  return end;
}

int OwnProcessId() { return getpid(); }

std::string PathOfOwnLibrary() {
  static constexpr char kInThisLibrary = 0;
  Dl_info library{};
  return dladdr(&kInThisLibrary, &library) != 0 ? library.dli_fname : "";
}

}  // namespace symdb
