#include "api/places.h"

#include <sys/auxv.h>

#include <cstdlib>
#include <filesystem>

namespace symdb {
namespace {

std::string UserFolder(const char* variable, std::string_view usual) {
  if (EnvironmentVariable(variable).starts_with('/'))
    return Cat(EnvironmentVariable(variable), "/symdb");
  const std::string_view home = EnvironmentVariable("HOME");
  return home.empty() ? "" : Cat(home, usual, "/symdb");
}

// A bare root has no /proc, and there the path that was run serves.
std::string PathOfThisCode() {
  if (&SharedLibraryPath != nullptr) return SharedLibraryPath();
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error) return program;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

// The first of these places that exists, from the folder of this code on. Empty if none does.
std::string FindNearby(std::initializer_list<const char*> places) {
  std::error_code ignored;
  const std::filesystem::path folder =
      std::filesystem::canonical(PathOfThisCode(), ignored).parent_path();
  for (const char* place : places) {
    const std::filesystem::path path = (folder / place).lexically_normal();
    if (!folder.empty() && std::filesystem::exists(path, ignored)) return path;
  }
  return "";
}

}  // namespace

std::string_view EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string OwnIndexFolder() { return UserFolder("XDG_DATA_HOME", "/.local/share"); }
std::string CacheFolder() { return UserFolder("XDG_CACHE_HOME", "/.cache"); }

StatusOr<std::string> FullProgramPath() {
  std::string found =
      FindNearby({"symdb-full", SYMDB_FULL_FROM_BIN, "../data/libexec/symdb/symdb-full"});
  if (!found.empty()) return found;
  return absl::UnknownError(Cat("symdb-full is neither beside ", PathOfThisCode(),
                                " nor at " SYMDB_FULL_FROM_BIN " from there"));
}

std::string BuiltinIndexFolder() {
  // This code is in bin, in libexec/symdb, in lib or a folder under that, or in the build folder.
  // uv may also link to it in an unpacked wheel, whose scripts lie beside its data.
  return FindNearby({"builtin-index", "../" SYMDB_DATA_FOLDER "/builtin-index",
                     "../../" SYMDB_DATA_FOLDER "/builtin-index", "../builtin-index",
                     "../data/" SYMDB_DATA_FOLDER "/builtin-index"});
}

}  // namespace symdb
