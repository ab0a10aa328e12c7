#include "core/os/windows/win32.h"

#include <cerrno>
#include <random>
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb::win32 {
namespace {

constexpr uint64_t kTicksUntil1970 = 116'444'736'000'000'000;

int ErrnoOf(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING:
      return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_PRIVILEGE_NOT_HELD:
      return EACCES;
    case ERROR_WRITE_PROTECT:
      return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      return EBUSY;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
      return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
      return ENOMEM;
    case ERROR_DIRECTORY:
      return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY:
      return ENOTEMPTY;
    case ERROR_NOT_SAME_DEVICE:
      return EXDEV;
    case ERROR_FILENAME_EXCED_RANGE:
      return ENAMETOOLONG;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
      return EPIPE;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
      return ENOEXEC;
    default:
      return EIO;
  }
}

}  // namespace

std::wstring Wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(std::wstring_view text) {
  constexpr size_t kMostBytesOfUnit = 3;
  std::string narrow(kMostBytesOfUnit * text.size(), '\0');
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    narrow.data(), static_cast<int>(narrow.size()), nullptr,
                                    nullptr));
  return narrow;
}

std::wstring LongPath(const std::string& path) {
  // Windows would take "C:" for the working folder on that drive.
  const std::wstring given =
      Wide(SystemPath(!path.empty() && VolumeOf(path) == path ? path + '/' : path));
  const std::wstring full = TextFrom([&given](wchar_t* buffer, DWORD size) {
    return GetFullPathNameW(given.c_str(), size, buffer, nullptr);
  });
  if (full.empty() || full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::wstring TextFrom(const std::function<DWORD(wchar_t*, DWORD)>& get) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const DWORD size = get(text.data(), text.size());
    if (size == 0) Fail();
    const bool did_fit = size < text.size();
    text.resize(did_fit ? size : 2 * size_t{size});
    if (did_fit) return text;
  }
}

bool Fail() {
  errno = ErrnoOf(GetLastError());
  return false;
}

bool Patiently(std::chrono::milliseconds patience, const std::function<bool()>& attempt) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!attempt()) {
    const DWORD error = GetLastError();
    const bool may_pass = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED;
    if (!may_pass || std::chrono::steady_clock::now() > deadline) {
      errno = ErrnoOf(error);
      return false;
    }
    Sleep(1);
  }
  return true;
}

Handle::~Handle() {
  if (handle_ == nullptr) return;
  const DWORD error = GetLastError();
  CloseHandle(handle_);
  SetLastError(error);
}

Handle OpenExisting(const std::string& path, DWORD access, DWORD flags, DWORD sharing) {
  Handle file(CreateFileW(LongPath(path).c_str(), access, sharing, nullptr, OPEN_EXISTING,
                          flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (!file) Fail();
  return file;
}

std::string NewTemporaryName() {
  std::random_device random;
  return Cat("symdb-", random(), random());
}

uint64_t NanosecondsSince1970(FILETIME time) {
  const uint64_t ticks = uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
  return ticks < kTicksUntil1970 ? 0 : (ticks - kTicksUntil1970) * 100;
}

FILETIME FileTimeOf(uint64_t seconds_since_1970) {
  const uint64_t ticks = kTicksUntil1970 + seconds_since_1970 * 10'000'000;
  return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32)};
}

}  // namespace symdb::win32
