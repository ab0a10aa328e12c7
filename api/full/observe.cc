#include "api/full/observe.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/path.h"

namespace symdb {
namespace {

constexpr int kPassedSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

StatusOr<std::string> FindProgram(const std::string& name, const Variables& variables) {
  if (Contains(name, "/"))
    return name.starts_with('/') ? name : JoinPath(variables.Get("PWD"), name);
  const std::string folders =
      variables.Get("PATH").empty() ? "/bin:/usr/bin" : variables.Get("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    const std::string path = JoinPath(folder.empty() ? "." : folder, name);
    std::error_code ignored;
    if (access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, ignored))
      return FindProgram(path, variables);
  }
  return Invalid("there is no program ", name, " on PATH");
}

// The user's own variables, with those that symdb has set aside put back.
std::vector<std::string> TracingVariables(const std::string& folder, const Variables& variables) {
  std::vector<std::string> entries = {"LD_DEBUG=files,libs",
                                      Cat("LD_DEBUG_OUTPUT=", folder, "/trace")};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view text = *entry;
    ConsumePrefix(text, "SYMDB_SAVED_");
    if (text.starts_with("PATH=")) {
      entries.push_back("PATH=" + variables.Get("PATH"));
    } else if (!text.starts_with("LD_DEBUG")) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

std::vector<char*> PointersTo(std::span<const std::string> texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// symdb's end and the command's.
StatusOr<std::array<int, 2>> OpenErrorChannel() {
  std::array<int, 2> ends{};
  termios settings{};
  winsize size{};
  if (tcgetattr(STDERR_FILENO, &settings) == 0 && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
    settings.c_oflag &= ~OPOST;  // The real terminal does that.
    if (openpty(ends.data(), &ends[1], nullptr, &settings, &size) != 0)
      return SystemError("openpty");
  } else if (pipe(ends.data()) != 0) {
    return SystemError("pipe");
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return ends;
}

StatusOr<pid_t> Spawn(const std::string& program, std::span<const std::string> command,
                      std::span<const std::string> variables, std::span<const int> redirected,
                      int channel, const sigset_t& mask) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : redirected) posix_spawn_file_actions_adddup2(&actions, channel, stream);
  sigset_t ignored_by_symdb;
  sigemptyset(&ignored_by_symdb);
  sigaddset(&ignored_by_symdb, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_symdb);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  errno = posix_spawn(&child, program.c_str(), &actions, &attributes, PointersTo(command).data(),
                      PointersTo(variables).data());
  const Status status = errno == 0 ? OkStatus() : SystemError("cannot run ", command[0]);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (!status.ok()) return status;
  return child;
}

// Passes on what is there to read. Returns whether there may be more later.
bool Relay(int channel, Observation& observation) {
  // So that a command that never stops writing still gets its signals.
  constexpr int kMostReads = 64;
  std::string& kept = observation.error_text;
  std::array<char, 65536> buffer{};
  for (int reads = 0; reads < kMostReads; ++reads) {
    const ssize_t count = read(channel, buffer.data(), buffer.size());
    if (count <= 0) return count < 0 && errno == EAGAIN;
    std::fwrite(buffer.data(), 1, count, stderr);
    kept.append(buffer.data(), count);
    if (kept.size() > 2 * limits::kKeptErrorBytes) {
      kept.erase(0, kept.size() - limits::kKeptErrorBytes);
      observation.whole_error_text = false;
    }
  }
  return true;
}

// Returns the child's status, once it has ended. Its own children may live on.
int Attend(pid_t child, int channel, int signals, Observation& observation,
           std::set<int>& received) {
  std::array<pollfd, 2> sources = {{{signals, POLLIN}, {channel, POLLIN}}};
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (sources[1].revents != 0 && !Relay(channel, observation)) sources[1].fd = -1;
    signalfd_siginfo signal{};
    if (sources[0].revents == 0 || read(signals, &signal, sizeof signal) < 0 ||
        signal.ssi_signo == SIGCHLD)
      continue;
    received.insert(static_cast<int>(signal.ssi_signo));
    // The terminal sends its signals to the command itself.
    if (signal.ssi_code != SI_KERNEL) kill(child, static_cast<int>(signal.ssi_signo));
  }
  Relay(channel, observation);
  return status;
}

void ReadTraces(const std::string& folder, Observation& observation) {
  std::error_code ignored;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    paths.push_back(entry.path());
  // Their names end in their process's number.
  std::ranges::sort(paths, {},
                    [](const std::string& path) { return std::pair(path.size(), path); });
  observation.whole_trace = !paths.empty();
  uint64_t left = limits::kTraceBytes;
  for (const std::string& path : paths) {
    const StatusOr<std::string> text = ReadFile(path, left);
    observation.whole_trace = observation.whole_trace && text.ok();
    if (!text.ok()) continue;
    left -= text->size();
    ReadLoaderTrace(*text, observation.trace);
  }
}

}  // namespace

StatusOr<Observation> Observe(std::span<const std::string> command, const Variables& variables,
                              bool quiet_output) {
  Observation observation;
  ASSIGN_OR_RETURN(observation.program, FindProgram(command[0], variables));
  std::error_code ignored;
  std::string folder = FolderForTemporaryFiles() + "/symdb-run-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return SystemError("cannot keep the trace in ", DirName(folder),
                       " (TMPDIR names another folder)");
  ASSIGN_OR_RETURN(const auto channel, OpenErrorChannel());

  sigset_t watched;
  sigset_t before;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  for (const int signal : kPassedSignals) sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, there is no status to wait for.
  sigprocmask(SIG_BLOCK, &watched, &before);
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC);
  // A signal that is raised while it is blocked takes effect here, once the trace is gone.
  const absl::Cleanup restore = [&] {
    std::filesystem::remove_all(folder, ignored);
    for (const int descriptor : {signals, channel[0]}) close(descriptor);
    sigprocmask(SIG_SETMASK, &before, nullptr);
  };
  if (signals < 0) return SystemError("signalfd");

  std::vector<int> redirected = {STDERR_FILENO};
  if (quiet_output) redirected.push_back(STDOUT_FILENO);
  const StatusOr<pid_t> child =
      Spawn(observation.program, command, TracingVariables(folder, variables), redirected,
            channel[1], before);
  close(channel[1]);
  RETURN_IF_ERROR(child.status());
  std::set<int> received;
  const int status = Attend(*child, channel[0], signals, observation, received);
  if (WIFSIGNALED(status)) {
    observation.ending.signal = WTERMSIG(status);
    if (received.contains(WTERMSIG(status))) std::raise(WTERMSIG(status));
  } else {
    observation.ending.exit_status = WEXITSTATUS(status);
  }
  ReadTraces(folder, observation);
  return observation;
}

}  // namespace symdb
