// What the system that symdb runs on calls things. linux/ and windows/ implement the other headers.
//
// Within symdb a path has forward slashes on every system, as in "C:/Users/a/.venv". PortablePath
// makes that of a path that a user, a variable or a file has given.
#pragma once

#include <string_view>

namespace symdb {

#ifdef _WIN32
inline constexpr bool kIsWindows = true;
#else
inline constexpr bool kIsWindows = false;
#endif

inline constexpr char kListSeparator = kIsWindows ? ';' : ':';  // As in PATH.
inline constexpr std::string_view kProgramSuffix = kIsWindows ? ".exe" : "";
inline constexpr std::string_view kNullFile = kIsWindows ? "nul" : "/dev/null";
inline constexpr std::string_view kEndOfInputKeys = kIsWindows ? "Ctrl-Z, Enter" : "Ctrl-D";
// The folder of a Python environment that has its programs.
inline constexpr std::string_view kScriptsFolder = kIsWindows ? "Scripts" : "bin";

}  // namespace symdb
