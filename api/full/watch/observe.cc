#include "api/full/watch/observe.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "api/full/watch/keeper.h"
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

// With those that symdb has set aside put back.
std::vector<std::string> UsersVariables(const Variables& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view text = *entry;
    ConsumePrefix(text, "SYMDB_SAVED_");
    entries.push_back(text.starts_with("PATH=") ? "PATH=" + variables.Get("PATH")
                                                : std::string(text));
  }
  return entries;
}

// Hands each signal to the keeper, until that says that the command has ended.
StatusOr<KeeperReport> AwaitReport(int keeper, int signals, std::set<int>& received) {
  std::array<pollfd, 2> sources = {{{signals, POLLIN}, {keeper, POLLIN}}};
  while (sources[1].revents == 0) {
    signalfd_siginfo signal{};
    if (poll(sources.data(), sources.size(), -1) < 0 || sources[0].revents == 0 ||
        read(signals, &signal, sizeof signal) < 0)
      continue;
    const auto number = static_cast<int>(signal.ssi_signo);
    received.insert(number);
    send(keeper, &number, sizeof number, MSG_NOSIGNAL);
  }
  KeeperReport report;
  if (recv(keeper, &report, sizeof report, MSG_WAITALL) != sizeof report)
    return absl::UnknownError("the process that watched the command was killed");
  return report;
}

// A launcher such as `env -i` or sudo takes the trace's variables away from what it starts.
std::string UntracedPython(std::span<const std::string> command, std::string_view trace) {
  const auto names_python = [](const std::string& word) {
    std::string_view name = BaseName(word);
    return ConsumePrefix(name, "python") &&
           name.find_first_not_of("0123456789.t") == std::string_view::npos;
  };
  const auto python = std::ranges::find_if(command.subspan(1), names_python);
  if (python == command.end() ||
      !Contains(" env sudo doas su runuser setpriv ", Cat(' ', BaseName(command[0]), ' ')))
    return "";
  return Contains(trace, Cat("transferring control: ", *python, '\n')) ? "" : *python;
}

Status ReadWhatWasSeen(const KeeperJob& job, const KeeperReport& report, Observation& observation) {
  using enum Unchecked::Kind;
  ASSIGN_OR_RETURN(observation.printed, ReadFile(job.printed.DescriptorPath(), UINT64_MAX));
  ASSIGN_OR_RETURN(const std::string trace, ReadFile(job.trace.DescriptorPath(), UINT64_MAX));
  ReadLoaderTrace(trace, observation.trace);
  std::string untraced = report.untraced.data();
  if (untraced.empty()) untraced = trace.empty() ? job.program : UntracedPython(job.command, trace);
  if (report.has_own_trace) {
    observation.gaps.push_back({kOwnTrace});
  } else if (report.lacked_room) {
    observation.gaps.push_back({kNoRoomForTrace});
  } else if (!untraced.empty()) {
    observation.gaps.push_back({kNoTrace, untraced});
  }
  if (report.printed_more) observation.gaps.push_back({kEarlierErrorText});
  return OkStatus();
}

}  // namespace

StatusOr<Observation> Observe(std::span<const std::string> command, const Variables& variables,
                              bool quiet_output) {
  KeeperJob job{.command = {command.begin(), command.end()},
                .variables = UsersVariables(variables),
                .quiet_output = quiet_output};
  ASSIGN_OR_RETURN(job.program, FindProgram(command[0], variables));
  ASSIGN_OR_RETURN(job.printed, File::InMemory());
  ASSIGN_OR_RETURN(job.trace, File::InMemory());
  std::array<int, 2> ends{};  // symdb's and the keeper's.
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return SystemError("socketpair");

  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : kPassedSignals) sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, there is no status to wait for.
  sigprocmask(SIG_BLOCK, &watched, &job.signal_mask);
  const pid_t keeper = fork();
  if (keeper == 0) Keep(job, ends[1]);
  close(ends[1]);
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC);
  // A signal that is raised while it is blocked takes effect here.
  const absl::Cleanup restore = [&] {
    for (const int descriptor : {signals, ends[0]}) close(descriptor);
    sigprocmask(SIG_SETMASK, &job.signal_mask, nullptr);
  };
  if (keeper < 0 || signals < 0) return SystemError("cannot start a process");

  std::set<int> received;
  ASSIGN_OR_RETURN(const KeeperReport report, AwaitReport(ends[0], signals, received));
  if (!report.has_survivors) waitpid(keeper, nullptr, 0);
  errno = report.start_error;
  if (errno != 0) return SystemError("cannot run ", command[0]);
  Observation observation{.program = job.program};
  if (WIFSIGNALED(report.status)) {
    observation.ending.signal = WTERMSIG(report.status);
    if (received.contains(WTERMSIG(report.status))) std::raise(WTERMSIG(report.status));
  } else {
    observation.ending.exit_status = WEXITSTATUS(report.status);
  }
  RETURN_IF_ERROR(ReadWhatWasSeen(job, report, observation));
  return observation;
}

}  // namespace symdb
