#include "core/os/this_process.h"

#include <fcntl.h>
#include <io.h>
#include <csignal>
#include <cstdio>
#include <thread>
#include "absl/strings/ascii.h"
#include "core/base/path.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

enum class OnCtrlC : uint8_t { kEnd, kIgnore, kSetFlag };

std::atomic<OnCtrlC> on_ctrl_c = OnCtrlC::kEnd;
std::atomic<bool> was_interrupted = false;

// Returns whether the process goes on.
BOOL WINAPI HandleCtrlC(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  if (on_ctrl_c != OnCtrlC::kSetFlag) return on_ctrl_c == OnCtrlC::kIgnore;
  on_ctrl_c = OnCtrlC::kEnd;
  was_interrupted = true;
  return TRUE;
}

}  // namespace

void PrepareProcess() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // Children inherit it, so an import that crashes opens no window that waits for a click.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetConsoleCtrlHandler(HandleCtrlC, TRUE);
}

std::string PathOfOwnProgram() {
  const auto get = [](wchar_t* buffer, DWORD size) {
    return GetModuleFileNameW(nullptr, buffer, size);
  };
  return PortablePath(win32::Narrow(win32::TextFrom(get)));
}

std::vector<std::string> AllVariables() {
  std::vector<std::string> entries;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* next = block; *next != L'\0'; next += std::wcslen(next) + 1) {
    const std::string entry = win32::Narrow(next);
    const size_t equals = entry.find('=');
    // cmd.exe notes the working folder of each drive, as in "=C:=C:\Users".
    if (equals == 0 || equals == std::string::npos) continue;
    entries.push_back(absl::AsciiStrToUpper(entry.substr(0, equals)) + entry.substr(equals));
  }
  FreeEnvironmentStringsW(block);
  return entries;
}

uint64_t OwnThreadId() { return GetCurrentThreadId(); }
void LowerThreadPriority() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL); }

// There such a write only fails.
void SetBrokenPipeFatal(bool /*is_fatal*/) {}
void SetCtrlCFatal(bool is_fatal) { on_ctrl_c = is_fatal ? OnCtrlC::kEnd : OnCtrlC::kIgnore; }

const std::atomic<bool>& CatchInterruption() {
  on_ctrl_c = OnCtrlC::kSetFlag;
  return was_interrupted;
}

bool WasInterrupted() { return was_interrupted; }
void DieOfInterruption() { ExitProcess(STATUS_CONTROL_C_EXIT); }

void HoldInterruptions() { CatchInterruption(); }

bool AwaitInterruption(std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!was_interrupted && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return was_interrupted.exchange(false);
}

std::optional<Crash> CrashOfSignal(int signal) {
  switch (signal) {
    case SIGILL:
      return Crash{true, "Illegal instruction"};
    case SIGSEGV:
      return Crash{false, "Access violation"};
    case SIGABRT:
      return Crash{false, "Aborted"};
    case SIGFPE:
      return Crash{false, "Division by zero"};
    default:
      return std::nullopt;
  }
}

void UseBuiltInNameServices() {}

}  // namespace symdb
