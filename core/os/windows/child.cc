// A child's group is a job, which Windows ends with this process. So no installer outlives `fix`,
// and none needs the descriptor of its lock.
#include "core/os/child.h"

#include <algorithm>
#include <array>
#include <csignal>
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

// As the C library takes a command line apart: backslashes are doubled only before a quote.
std::string QuotedArgument(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string_view::npos)
    return std::string(word);
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::wstring CommandLineOf(const ChildRequest& request) {
  std::string line = QuotedArgument(SystemPath(request.program));
  for (size_t i = 1; i < request.arguments.size(); ++i)
    Append(line, ' ', QuotedArgument(request.arguments[i]));
  return win32::Wide(line);
}

std::wstring BlockOf(std::vector<std::string> variables) {
  std::ranges::sort(variables, {}, [](const std::string& entry) { return Lower(entry); });
  std::string block;
  for (const std::string& entry : variables) Append(block, entry, '\0');
  return win32::Wide(block + '\0');
}

win32::Handle OpenForChild(const std::string& path, DWORD access, DWORD disposition) {
  SECURITY_ATTRIBUTES inherited{.nLength = sizeof inherited, .bInheritHandle = TRUE};
  return win32::Handle(CreateFileW(win32::LongPath(path).c_str(), access, win32::kShareAll,
                                   &inherited, disposition, 0, nullptr));
}

// With these as its three streams. It inherits nothing else, so a child that another thread starts
// meanwhile keeps no file of this one's open.
bool StartSuspended(const ChildRequest& request, std::array<HANDLE, 3> streams,
                    PROCESS_INFORMATION& started) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const bool has_files = streams[0] != nullptr;
  if (has_files) {
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(streams.data()), sizeof streams, nullptr, nullptr);
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = streams[0];
    startup.StartupInfo.hStdOutput = streams[1];
    startup.StartupInfo.hStdError = streams[2];
  }
  DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  if (request.has_own_group) flags |= CREATE_NEW_PROCESS_GROUP;
  std::wstring line = CommandLineOf(request);
  std::wstring block = BlockOf(request.variables.value_or(std::vector<std::string>()));
  const bool is_started =
      CreateProcessW(win32::Wide(SystemPath(request.program)).c_str(), line.data(), nullptr,
                     nullptr, has_files, flags, request.variables ? block.data() : nullptr, nullptr,
                     &startup.StartupInfo, &started) ||
      win32::Fail();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  return is_started;
}

int PutInOwnJob(HANDLE process) {
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job, process);
  return win32::DescriptorOf(job);
}

// Its processes end a moment after they are told to, and until then keep their DLLs in use.
void AwaitEndOfJob(HANDLE job) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count{};
  while (QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &count, sizeof count,
                                   nullptr) &&
         count.ActiveProcesses > 0 && std::chrono::steady_clock::now() < deadline)
    Sleep(1);
}

// A process that crashes ends with the number of its exception.
std::optional<int> SignalOfExitCode(DWORD code) {
  switch (code) {
    case STATUS_ACCESS_VIOLATION:
    case STATUS_STACK_OVERFLOW:
    case STATUS_HEAP_CORRUPTION:
      return SIGSEGV;
    case STATUS_ILLEGAL_INSTRUCTION:
      return SIGILL;
    case STATUS_STACK_BUFFER_OVERRUN:  // Which abort() raises.
      return SIGABRT;
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
      return SIGFPE;
    default:
      return std::nullopt;
  }
}

}  // namespace

Child StartChild(const ChildRequest& request) {
  std::vector<win32::Handle> files;
  std::array<HANDLE, 3> streams{};
  if (!request.output_file.empty()) {
    files.push_back(OpenForChild(std::string(kNullFile), GENERIC_READ, OPEN_EXISTING));
    files.push_back(OpenForChild(request.output_file, GENERIC_WRITE, CREATE_ALWAYS));
    files.push_back(OpenForChild(request.error_file, GENERIC_WRITE, CREATE_ALWAYS));
    std::ranges::transform(files, streams.begin(), &win32::Handle::get);
    if (std::ranges::count(streams, nullptr) > 0) return {.start_error = EACCES};
  }
  PROCESS_INFORMATION started{};
  if (!StartSuspended(request, streams, started)) return {.start_error = errno};
  const win32::Handle thread(started.hThread);
  const Child child{.id = win32::DescriptorOf(started.hProcess),
                    .group = PutInOwnJob(started.hProcess)};
  ResumeThread(thread.get());
  return child;
}

std::optional<int> AwaitChild(const Child& child, std::optional<std::chrono::seconds> limit) {
  const auto start = std::chrono::steady_clock::now();
  const auto is_late = [&] { return limit && std::chrono::steady_clock::now() - start > *limit; };
  return WatchChild(child, is_late).exit_status;
}

ChildEnd WatchChild(const Child& child, const std::function<bool()>& must_stop) {
  constexpr DWORD kStepMilliseconds = 20;
  const win32::Handle process(win32::HandleOf(child.id));
  const win32::Handle job(win32::HandleOf(child.group));
  bool was_stopped = false;
  while (!was_stopped && WaitForSingleObject(process.get(), kStepMilliseconds) == WAIT_TIMEOUT)
    was_stopped = must_stop();
  TerminateJobObject(job.get(), 1);
  TerminateProcess(process.get(), 1);
  WaitForSingleObject(process.get(), INFINITE);
  AwaitEndOfJob(job.get());
  if (was_stopped) return {.signal = SIGTERM};
  DWORD code = 0;
  GetExitCodeProcess(process.get(), &code);
  if (const std::optional<int> signal = SignalOfExitCode(code)) return {.signal = signal};
  return {.exit_status = static_cast<int>(code)};
}

}  // namespace symdb
