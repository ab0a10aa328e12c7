// Which DLLs come with Windows, and which with Visual C++. Names are in lower case.
#pragma once

#include <string_view>

namespace symdb::windows {

// An API set or one of the KnownDLLs, which no file in any folder can take the place of.
bool IsAlwaysLoadable(std::string_view name);
// That, or another that System32 has on a usual installation.
bool ComesWithWindows(std::string_view name);
// Microsoft's redistributable installs it, and many programs carry a copy.
bool IsCppRuntime(std::string_view name);

}  // namespace symdb::windows
