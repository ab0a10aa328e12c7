// The folders in which programs keep their files for a user.
#pragma once

#include <string>
#include <vector>

namespace symdb {

// The value of a variable that names a path. Empty if it is not set.
std::string PathVariable(const char* name);

// Each is empty if the variables do not say.
std::string HomeFolder();
std::string UserDataFolder();      // ~/.local/share, or %LOCALAPPDATA%.
std::string UserCacheFolder();     // ~/.cache, or %LOCALAPPDATA%\cache.
std::string UserSettingsFolder();  // ~/.config, or %APPDATA%.

// Those with settings for all users: /etc/xdg and /etc, or %PROGRAMDATA%.
std::vector<std::string> SharedSettingsFolders();

}  // namespace symdb
