#include "cli/handover.h"

#include <glob.h>
#include <unistd.h>

#include <filesystem>

#include "api/full_handlers.h"

namespace symdb::cli {
namespace {

// Where it should be, if it is nowhere.
std::filesystem::path FindFullProgram(const std::string& own_folder) {
  std::string escaped;
  for (const char c : own_folder) Append(escaped, c == '/' ? "" : "\\", c);
  // A wheel keeps it in the Python package, wherever the installer has put that.
  for (const char* place :
       {"/symdb-full", "/" SYMDB_FULL_FROM_BIN,
        "/../lib*/python" SYMDB_PYTHON "/*-packages/symdb/symdb-full", "/../symdb/symdb-full"}) {
    glob_t found{};
    const std::string path =
        glob((escaped + place).c_str(), 0, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
    globfree(&found);
    if (!path.empty()) return path;
  }
  return own_folder + "/" SYMDB_FULL_FROM_BIN;
}

// The variables that break a user's Python could break symdb-full too. It reads them from aside.
void SetLoaderVariablesAside() {
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (const char* value = std::getenv(name)) setenv(Cat("SYMDB_SAVED_", name).c_str(), value, 1);
    unsetenv(name);
  }
}

}  // namespace

bool NeedsHandover(const CommandLine& line) {
  if (IsFullProgram()) return false;
  const Command& command = *line.command;
  return command.run == nullptr ||
         (command.needs_full_program != nullptr && command.needs_full_program(line.arguments));
}

Status HandOver(const Command& command, char** argv) {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error)
    return absl::UnknownError(Cat("cannot locate symdb through /proc/self/exe: ", error.message()));
  const std::filesystem::path program = FindFullProgram(self.parent_path());
  if (command.examines_loader_variables) SetLoaderVariablesAside();
  execv(program.c_str(), argv);
  return SystemError("`symdb ", command.name, "` needs symdb-full, beside symdb or at ",
                     program.lexically_normal().string());
}

}  // namespace symdb::cli
