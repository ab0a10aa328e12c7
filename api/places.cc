#include "api/places.h"

#include <cstdlib>
#include <filesystem>
#include "core/os/paths.h"
#include "core/os/this_process.h"

namespace symdb {
namespace {

std::string UserFolder(const char* variable, std::string_view usual) {
  if (EnvironmentVariable(variable).starts_with('/'))
    return Cat(EnvironmentVariable(variable), "/symdb");
  const std::string_view home = EnvironmentVariable("HOME");
  return home.empty() ? "" : Cat(home, usual, "/symdb");
}

std::string FindInstalledData(const std::string& name) {
  // The program is in bin, in libexec/symdb or in the build folder.
  // uv may also link to it in an unpacked wheel, whose scripts lie beside its data.
  const std::string installed = SYMDB_DATA_FOLDER "/" + name;
  return FindNearby({name, "../" + installed, "../../" + installed, "../data/" + installed});
}

}  // namespace

std::string_view EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string OwnIndexFolder() { return UserFolder("XDG_DATA_HOME", "/.local/share"); }
std::string CacheFolder() { return UserFolder("XDG_CACHE_HOME", "/.cache"); }

std::string FindNearby(std::initializer_list<std::string> places) {
  std::error_code ignored;
  const std::filesystem::path folder =
      std::filesystem::canonical(PathOfOwnProgram(), ignored).parent_path();
  for (const std::string& place : places) {
    const std::filesystem::path path = (folder / place).lexically_normal();
    if (!folder.empty() && std::filesystem::exists(path, ignored)) return path;
  }
  return "";
}

std::string BuiltinIndexFolder() { return FindInstalledData("builtin-index"); }

std::string SettingsFile() {
  const std::string folder = UserFolder("XDG_CONFIG_HOME", "/.config");
  const std::string own = Cat(folder, "/settings.toml");
  return !folder.empty() && Exists(own) ? own : FindInstalledData("settings.toml");
}

}  // namespace symdb
