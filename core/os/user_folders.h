// A user's variables, and the folders in which programs keep their files for a user.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace symdb {

// `fallback` if it is empty or not set.
std::string EnvironmentVariable(const std::string& name, std::string_view fallback = "");
// The value of a variable that names a path. Empty if it is not set.
std::string PathVariable(const char* name);

// Each is empty if the variables do not say.
std::string HomeFolder();
std::string UserDataFolder();      // ~/.local/share, or %LOCALAPPDATA%.
std::string UserCacheFolder();     // ~/.cache, or %LOCALAPPDATA%\cache.
std::string UserSettingsFolder();  // ~/.config, or %APPDATA%.

// Empty if `folder` is, so that an unknown folder does not become a relative path.
std::string WithinFolder(const std::string& folder, std::string_view name);

// Those with settings for all users: /etc/xdg and /etc, or %PROGRAMDATA%.
std::vector<std::string> SharedSettingsFolders();

}  // namespace symdb
