#include "api/places.h"

#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "core/os/user_folders.h"

namespace symdb {
namespace {

std::string FindInstalledData(const std::string& name) {
  // The program is in bin, in libexec/symdb or in the build folder.
  // uv may also link to it in an unpacked wheel, whose scripts lie beside its data.
  const std::string installed = SYMDB_DATA_FOLDER "/" + name;
  return FindNearby({name, "../" + installed, "../../" + installed, "../data/" + installed});
}

}  // namespace

std::string OwnIndexFolder() { return WithinFolder(UserDataFolder(), "symdb"); }
std::string CacheFolder() { return WithinFolder(UserCacheFolder(), "symdb"); }

std::string FindNearby(std::initializer_list<std::string> places) {
  const std::string program = RealPathOf(PathOfOwnProgram());
  for (const std::string& place : places) {
    std::string path = NormalPath(JoinPath(DirName(program), place));
    if (!program.empty() && Exists(path)) return path;
  }
  return "";
}

std::string BuiltinIndexFolder() { return FindInstalledData("builtin-index"); }

std::string SettingsFile() {
  const std::string folder = WithinFolder(UserSettingsFolder(), "symdb");
  const std::string own = Cat(folder, "/settings.toml");
  return !folder.empty() && Exists(own) ? own : FindInstalledData("settings.toml");
}

}  // namespace symdb
