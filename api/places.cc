#include "api/places.h"

#include <glob.h>

#include <cstdlib>
#include <filesystem>

namespace symdb {
namespace {

// A wheel keeps its files in the Python package, wherever the installer has put that.
#define SYMDB_IN_WHEEL(file) \
  "/../lib*/python" SYMDB_PYTHON "/*-packages/symdb/" file, "/../symdb/" file

std::string UserFolder(const char* variable, std::string_view usual) {
  if (EnvironmentVariable(variable).starts_with('/'))
    return Cat(EnvironmentVariable(variable), "/symdb");
  const std::string_view home = EnvironmentVariable("HOME");
  return home.empty() ? "" : Cat(home, usual, "/symdb");
}

StatusOr<std::string> FolderOfThisCode() {
  const std::string link = &SharedLibraryPath != nullptr ? SharedLibraryPath() : "/proc/self/exe";
  std::error_code error;
  const std::filesystem::path file = std::filesystem::canonical(link, error);
  if (error)
    return absl::UnknownError(Cat("cannot locate symdb through ", link, ": ", error.message()));
  return file.parent_path().string();
}

// The first file that one of the globs finds. Empty if none does.
std::string FindFrom(const std::string& folder, std::initializer_list<const char*> globs) {
  std::string escaped;
  for (const char c : folder) Append(escaped, c == '/' ? "" : "\\", c);
  for (const char* place : globs) {
    glob_t found{};
    const std::string path =
        glob((escaped + place).c_str(), 0, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
    globfree(&found);
    if (!path.empty()) return std::filesystem::path(path).lexically_normal();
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
  ASSIGN_OR_RETURN(const std::string folder, FolderOfThisCode());
  const std::string found =
      FindFrom(folder, {"/symdb-full", "/" SYMDB_FULL_FROM_BIN, SYMDB_IN_WHEEL("symdb-full")});
  if (!found.empty()) return found;
  return std::filesystem::path(folder + "/" SYMDB_FULL_FROM_BIN).lexically_normal().string();
}

std::string BuiltinIndexFolder() {
  const StatusOr<std::string> folder = FolderOfThisCode();
  if (!folder.ok()) return "";
  // This code is in bin, in libexec/symdb, in lib or a folder under that, or in the build folder.
  return FindFrom(*folder, {"/builtin-index", "/../" SYMDB_DATA_FOLDER "/builtin-index",
                            "/../../" SYMDB_DATA_FOLDER "/builtin-index", "/../builtin-index",
                            SYMDB_IN_WHEEL("builtin-index")});
}

}  // namespace symdb
