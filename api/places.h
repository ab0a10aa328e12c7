// Where symdb's own files are: those that were installed with it, and the user's.
#pragma once

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// Empty if it is not set.
std::string_view EnvironmentVariable(const char* name);

// Each is empty if HOME is not set.
std::string OwnIndexFolder();
std::string CacheFolder();

StatusOr<std::string> FullProgramPath();
// Empty if it is nowhere.
std::string BuiltinIndexFolder();

// The shared library defines this, since the program that has loaded it may be anywhere.
[[gnu::weak]] std::string SharedLibraryPath();

}  // namespace symdb
