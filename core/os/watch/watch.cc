#include "core/os/watch/watch.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <set>
#include "absl/cleanup/cleanup.h"
#include "core/os/watch/keeper.h"

namespace symdb {
namespace {

constexpr int kPassedSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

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

}  // namespace

StatusOr<WatchedRun> Watch(WatchRequest request) {
  KeeperJob job{std::move(request)};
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
  if (errno != 0) return SystemError("cannot run ", job.command[0]);

  WatchedRun run{.printed_more = report.printed_more,
                 .has_own_trace = report.has_own_trace,
                 .lacked_room = report.lacked_room,
                 .untraced = report.untraced.data()};
  if (WIFSIGNALED(report.status)) {
    run.signal = WTERMSIG(report.status);
    if (received.contains(*run.signal)) std::raise(*run.signal);
  } else {
    run.exit_status = WEXITSTATUS(report.status);
  }
  ASSIGN_OR_RETURN(run.printed, ReadFile(job.printed.DescriptorPath(), UINT64_MAX));
  ASSIGN_OR_RETURN(run.trace, ReadFile(job.trace.DescriptorPath(), UINT64_MAX));
  return run;
}

}  // namespace symdb
