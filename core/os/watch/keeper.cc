#include "core/os/watch/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <thread>

#include "core/base/path.h"
#include "core/os/child.h"
#include "core/os/watch/output_relay.h"
#include "core/os/watch/trace_folder.h"

namespace symdb {
namespace {

constexpr std::string_view kTraceEntry = "LD_DEBUG=files,libs";

// A signal that was sent to the whole group has reached the keeper as well as symdb, and the
// command has it already. Any other is passed on.
void PassSignalsOn(int symdb, pid_t command) {
  constexpr timespec kWhile = {.tv_nsec = 20'000'000};
  for (int number = 0; recv(symdb, &number, sizeof number, MSG_WAITALL) == sizeof number;) {
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, number);
    const bool was_for_group = sigtimedwait(&same, nullptr, &kWhile) == number;
    if (!was_for_group || getpgid(command) != getpgrp()) kill(command, number);
  }
}

// Whether its variables make the loader write a trace there. One that renames itself overwrites
// them.
bool MayBeTraced(const std::string& process, const std::string& output_entry) {
  constexpr uint64_t kLongest = 1 << 22;
  const StatusOr<std::string> text = ReadFile(Cat("/proc/", process, "/environ"), kLongest);
  if (!text.ok() || (!text->empty() && !Contains(*text, "="))) return true;
  const std::vector<std::string_view> entries = Split(*text, '\0');
  return std::ranges::count(entries, output_entry) > 0 &&
         std::ranges::count(entries, kTraceEntry) > 0;
}

// Adds each Python among the descendants of `process` that is not: its number, and its program.
void FindUntraced(const std::string& process, const std::string& output_entry,
                  std::map<std::string, std::string>& found) {
  constexpr uint64_t kLongest = 1 << 20;
  std::error_code ignored;
  const std::string program =
      std::filesystem::read_symlink(Cat("/proc/", process, "/exe"), ignored);
  if (BaseName(program).starts_with("python") && !MayBeTraced(process, output_entry))
    found[process] = program;
  // A launcher may start it from any of its threads.
  std::error_code error;
  for (std::filesystem::directory_iterator task(Cat("/proc/", process, "/task"), error), end;
       !error && task != end; task.increment(error)) {
    const std::string children = ReadFile(task->path() / "children", kLongest).value_or("");
    for (const std::string_view child : Words(children))
      FindUntraced(std::string(child), output_entry, found);
  }
}

class Keeper {
 public:
  Keeper(KeeperJob& job, int symdb) : job_(job), symdb_(symdb) {}

  void Run() {
    report_.start_error = Start();
    if (report_.start_error != 0) return Report();
    std::thread(PassSignalsOn, symdb_, command_).detach();
    LetGoOfTheRest();
    bool has_children = true;
    while (has_children) {
      Wait();
      has_children = Reap();
      if (has_ended_ && !has_reported_) {
        report_.has_survivors = has_children;
        Report();
      }
    }
    for (OutputRelay& relay : relays_) relay.PassOn();
  }

 private:
  // Returns an error's number, or 0.
  int Start() {
    const auto asks_for_trace = [](const std::string& entry) {
      return entry.starts_with("LD_DEBUG=") && entry != "LD_DEBUG=";
    };
    report_.has_own_trace = std::ranges::any_of(job_.variables, asks_for_trace);
    if (!report_.has_own_trace) folder_ = TraceFolder::Make();
    report_.lacked_room = !folder_;
    if (folder_) {
      std::erase_if(job_.variables, [](const std::string& entry) {
        return entry.starts_with("LD_DEBUG=") || entry.starts_with("LD_DEBUG_OUTPUT=");
      });
      job_.variables.insert(job_.variables.end(), {std::string(kTraceEntry), folder_->Variable()});
    }
    if (job_.quiet_output) dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!OutputRelay::InterposeAll(relays_)) return errno;
    const int error = Spawn(job_.program, job_.command);
    if (error != ENOEXEC || Contains(ReadStart(job_.program), "\177ELF")) return error;
    // A shell runs a script that has no "#!" itself.
    std::vector<std::string> by_shell = job_.command;
    by_shell[0] = job_.program;
    by_shell.insert(by_shell.begin(), "sh");
    return Spawn("/bin/sh", by_shell);
  }

  static std::string ReadStart(const std::string& path) {
    std::string start(4, '\0');
    StatusOr<File> file = File::Open(path);
    if (file.ok()) file->Read(start.data(), start.size()).IgnoreError();
    return start;
  }

  int Spawn(const std::string& program, std::vector<std::string> command) {
    std::vector<int> blocked;
    for (int signal = 1; signal < NSIG; ++signal) {
      if (sigismember(&job_.signal_mask, signal) == 1) blocked.push_back(signal);
    }
    const Child child = StartChild({.program = program,
                                    .arguments = std::move(command),
                                    .variables = job_.variables,
                                    .blocked_signals = blocked});
    command_ = child.id;
    return child.start_error;
  }

  // Whoever waits for the end of a pipe, or for a lock, must wait for the command alone.
  void LetGoOfTheRest() {
    std::vector<int> kept = {symdb_, job_.printed.fd(), job_.trace.fd()};
    for (const OutputRelay& relay : relays_)
      kept.insert(kept.end(), {relay.source(), relay.destination()});
    std::vector<int> open;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
      open.push_back(static_cast<int>(ParseUnsigned(entry.path().filename().string()).value_or(0)));
    open.insert(open.end(), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
    for (const int descriptor : open) {
      if (std::ranges::count(kept, descriptor) == 0) close(descriptor);
    }
    std::filesystem::current_path("/", ignored);
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGWINCH);
    signals_ = signalfd(-1, &watched, SFD_NONBLOCK);
  }

  void Wait() {
    constexpr auto kRound = std::chrono::milliseconds(25);
    std::vector<pollfd> sources = {{signals_, POLLIN}};
    for (const OutputRelay& relay : relays_)
      sources.insert(sources.end(), {{relay.source(), POLLIN},
                                     {relay.source() < 0 ? -1 : relay.destination(), 0}});
    poll(sources.data(), sources.size(),
         static_cast<int>(kRound.count()) * (has_reported_ ? 10 : 1));
    for (signalfd_siginfo signal{}; read(signals_, &signal, sizeof signal) > 0;) {
      // The command may have asked for the size before it was there.
      if (signal.ssi_signo == SIGWINCH &&
          std::ranges::count_if(relays_, &OutputRelay::TakeNewSize) > 0 && !has_ended_)
        kill(command_, SIGWINCH);
    }
    for (OutputRelay& relay : relays_) relay.PassOn();
    const auto now = std::chrono::steady_clock::now();
    if (!folder_ || now < next_round_) return;
    next_round_ = now + kRound;
    folder_->Drain(has_reported_ ? nullptr : &job_.trace);
    if (!has_reported_ && untraced_.empty()) LookForUntraced();
  }

  // A program has no variables for a moment as it starts, so it has to be seen twice.
  void LookForUntraced() {
    std::map<std::string, std::string> found;
    FindUntraced(Cat(getpid()), folder_->Variable(), found);
    for (const auto& [process, program] : found) {
      if (suspects_.contains(process)) untraced_ = program;
    }
    suspects_ = std::move(found);
  }

  // Returns whether any descendant is left.
  bool Reap() {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
      if (child != command_ || has_ended_) continue;
      has_ended_ = true;
      report_.status = status;
    }
    return child == 0;
  }

  void Report() {
    for (OutputRelay& relay : relays_) {
      relay.PassOn();
      job_.printed.Write(relay.TakeEnd(report_.printed_more) + '\n').IgnoreError();
    }
    if (folder_) {
      folder_->Drain(&job_.trace);
      report_.lacked_room = !folder_->is_whole();
    }
    if (!report_.has_survivors) folder_.reset();
    job_.trace = File();
    untraced_.copy(report_.untraced.data(), report_.untraced.size() - 1);
    send(symdb_, &report_, sizeof report_, MSG_NOSIGNAL);
    has_reported_ = true;
  }

  KeeperJob& job_;
  const int symdb_;
  int signals_ = -1;
  pid_t command_ = 0;
  std::optional<TraceFolder> folder_;
  std::vector<OutputRelay> relays_;
  std::chrono::steady_clock::time_point next_round_;
  std::map<std::string, std::string> suspects_;
  std::string untraced_;
  KeeperReport report_;
  bool has_ended_ = false;
  bool has_reported_ = false;
};

}  // namespace

void Keep(KeeperJob& job, int symdb) {
  sigset_t blocked;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGTSTP);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME,
        "run-keeper");  // So that `pkill symdb` does not look like a signal to the group.
  Keeper(job, symdb).Run();
  std::_Exit(0);
}

}  // namespace symdb
