// Between symdb's text, paths and errors and those of Windows.
#pragma once

#include <windows.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace symdb::win32 {

std::wstring Wide(std::string_view text);
std::string Narrow(std::wstring_view text);
// In the form that has no limit of 260 letters.
std::wstring LongPath(const std::string& path);

// For a function of Windows that fills a buffer, or else returns the size that it needs.
std::wstring TextFrom(const std::function<DWORD(wchar_t* buffer, DWORD size)>& get);

// Sets errno by the thread's last error. Returns false.
bool Fail();

// A virus scanner, an indexer or a reader may have a file open for a moment, and Windows then
// refuses to change it. Tries again for so long. Leaves errno set if it returns false.
bool Patiently(std::chrono::milliseconds patience, const std::function<bool()>& attempt);

// Windows keeps every handle within 32 bits, so a handle serves as a descriptor. -1 is none.
inline HANDLE HandleOf(int descriptor) { return LongToHandle(descriptor); }
inline int DescriptorOf(HANDLE handle) { return HandleToLong(handle); }

class Handle {
 public:
  explicit Handle(HANDLE handle) : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : handle_(other.Release()) {}
  ~Handle();  // Keeps the thread's last error.

  explicit operator bool() const { return handle_ != nullptr; }
  HANDLE get() const { return handle_; }
  HANDLE Release() { return std::exchange(handle_, nullptr); }

 private:
  HANDLE handle_;
};

inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// A file or a folder that is there. Leaves errno set if it cannot be opened.
Handle OpenExisting(const std::string& path, DWORD access, DWORD flags = 0,
                    DWORD sharing = kShareAll);

// "symdb-" and random letters.
std::string NewTemporaryName();

// Windows counts steps of 100 ns from 1601 on.
uint64_t NanosecondsSince1970(FILETIME time);
FILETIME FileTimeOf(uint64_t seconds_since_1970);

}  // namespace symdb::win32
