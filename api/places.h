// Where symdb's own files are: those that were installed with it, and the user's.
#pragma once

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// Each is empty if HOME is not set.
std::string OwnIndexFolder();
std::string CacheFolder();

// The first of these places that exists, from the folder of this program on. Empty if none does.
std::string FindNearby(std::initializer_list<std::string> places);
// Empty if it is nowhere.
std::string BuiltinIndexFolder();
// The user's settings, or else those that came with this release. Empty if there are none.
std::string SettingsFile();

}  // namespace symdb
