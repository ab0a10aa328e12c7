#include "core/os/user_folders.h"

#include <cstdlib>
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {
namespace {

std::string XdgFolder(const char* variable, std::string_view usual) {
  const std::string named = PathVariable(variable);
  return IsAbsolute(named) ? named : WithinFolder(HomeFolder(), usual);
}

}  // namespace

std::string EnvironmentVariable(const std::string& name, std::string_view fallback) {
  const char* value = std::getenv(name.c_str());
  return std::string(value != nullptr && *value != '\0' ? value : fallback);
}

std::string PathVariable(const char* name) { return PortablePath(EnvironmentVariable(name)); }

std::string WithinFolder(const std::string& folder, std::string_view name) {
  return folder.empty() ? "" : JoinPath(folder, name);
}

std::string HomeFolder() { return PathVariable(kIsWindows ? "USERPROFILE" : "HOME"); }

std::string UserDataFolder() {
  return kIsWindows ? PathVariable("LOCALAPPDATA") : XdgFolder("XDG_DATA_HOME", ".local/share");
}

std::string UserCacheFolder() {
  return kIsWindows ? WithinFolder(UserDataFolder(), "cache")
                    : XdgFolder("XDG_CACHE_HOME", ".cache");
}

std::string UserSettingsFolder() {
  return kIsWindows ? PathVariable("APPDATA") : XdgFolder("XDG_CONFIG_HOME", ".config");
}

std::vector<std::string> SharedSettingsFolders() {
  if (kIsWindows) return FoldersOfList(PathVariable("PROGRAMDATA"));
  std::vector<std::string> folders = FoldersOfList(PathVariable("XDG_CONFIG_DIRS"));
  if (folders.empty()) folders = {"/etc/xdg"};
  folders.emplace_back("/etc");
  return folders;
}

}  // namespace symdb
