#include "core/os/this_process.h"

#include <nss.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace symdb {
namespace {

std::atomic<bool> was_interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;

sigset_t InterruptingSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

std::string PathOfOwnProgram() {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error) return program;
  // A bare root has no /proc, and there the path that was run serves.
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

Status BecomeProgram(const std::string& path, char** argv) {
  execv(path.c_str(), argv);
  return SystemError("cannot run ", path);
}

std::vector<std::string> AllVariables() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

void RenameVariable(const std::string& name, const std::string& new_name) {
  if (const char* value = std::getenv(name.c_str())) setenv(new_name.c_str(), value, 1);
  unsetenv(name.c_str());
}

uint64_t OwnThreadId() { return syscall(SYS_gettid); }

void LowerThreadPriority() {
  constexpr int kNiceness = 5;
  setpriority(PRIO_PROCESS, OwnThreadId(), getpriority(PRIO_PROCESS, OwnThreadId()) + kNiceness);
}

void PrepareProcess() { std::signal(SIGXFSZ, SIG_IGN); }
void SetBrokenPipeFatal(bool is_fatal) { std::signal(SIGPIPE, is_fatal ? SIG_DFL : SIG_IGN); }
void SetCtrlCFatal(bool is_fatal) { std::signal(SIGINT, is_fatal ? SIG_DFL : SIG_IGN); }

const std::atomic<bool>& CatchInterruption() {
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    was_interrupted = true;
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return was_interrupted;
}

bool WasInterrupted() { return was_interrupted; }
void DieOfInterruption() { std::raise(interrupting_signal); }

void HoldInterruptions() {
  const sigset_t signals = InterruptingSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

bool AwaitInterruption(std::chrono::seconds limit) {
  const sigset_t signals = InterruptingSignals();
  const timespec time{limit.count(), 0};
  return sigtimedwait(&signals, nullptr, &time) >= 0;
}

std::optional<Crash> CrashOfSignal(int signal) {
  if (signal != SIGILL && signal != SIGSEGV && signal != SIGBUS && signal != SIGABRT &&
      signal != SIGFPE)
    return std::nullopt;
  return Crash{signal == SIGILL, strsignal(signal)};
}

void UseBuiltInNameServices() {
  __nss_configure_lookup("hosts", "files dns");
  for (const char* database : {"passwd", "group", "services"})
    __nss_configure_lookup(database, "files");
}

}  // namespace symdb
