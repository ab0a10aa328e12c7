#include <unistd.h>

#include <filesystem>

#include <glob.h>
#include "cli/handlers.h"

namespace symdb::cli {
namespace {

// Replaces this process, so that signals and the exit status need no forwarding.
Status RunInFullProgram(const Invocation& invocation) {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error)
    return absl::UnknownError(Cat("cannot locate symdb through /proc/self/exe: ", error.message()));
  const std::string folder = self.parent_path();
  std::filesystem::path program = folder + "/symdb-full";
  // A wheel keeps it in the Python package, wherever the installer has put that.
  for (const char* place :
       {"/" SYMDB_FULL_FROM_BIN, "/../lib*/python" SYMDB_PYTHON "/*-packages/symdb/symdb-full",
        "/../symdb/symdb-full"}) {
    if (access(program.c_str(), F_OK) == 0) break;
    std::string pattern;
    for (const char c : folder) Append(pattern, c == '/' ? "" : "\\", c);
    glob_t found{};
    program = glob((pattern + place).c_str(), 0, nullptr, &found) == 0
                  ? found.gl_pathv[0]
                  : folder + "/" SYMDB_FULL_FROM_BIN;
    globfree(&found);
  }
  execv(program.c_str(), invocation.argv);
  return SystemError("`symdb ", invocation.command->name, "` needs symdb-full, beside symdb or at ",
                     program.lexically_normal().string());
}

// The variables that break a user's Python could break symdb-full too. It reads them from aside.
Status RunApartFromLoaderVariables(const Invocation& invocation) {
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (const char* value = std::getenv(name)) setenv(Cat("SYMDB_SAVED_", name).c_str(), value, 1);
    unsetenv(name);
  }
  return RunInFullProgram(invocation);
}

}  // namespace

StatusOr<Exit> RunIndex(const Invocation& invocation) { return RunInFullProgram(invocation); }
StatusOr<Exit> RunServe(const Invocation& invocation) { return RunInFullProgram(invocation); }
StatusOr<Exit> RunSync(const Invocation& invocation) { return RunInFullProgram(invocation); }
StatusOr<File> DownloadOperand(const Invocation& invocation, const std::string& /*url*/) {
  return RunInFullProgram(invocation);
}
StatusOr<Exit> RunCheck(const Invocation& invocation) { return RunInFullProgram(invocation); }
StatusOr<Artifact> ReadOperandFile(const Invocation& invocation, const std::string& /*path*/) {
  return RunInFullProgram(invocation);
}
StatusOr<Exit> RunDoctor(const Invocation& invocation) {
  return RunApartFromLoaderVariables(invocation);
}
StatusOr<Exit> RunExplain(const Invocation& invocation) {
  return RunApartFromLoaderVariables(invocation);
}

}  // namespace symdb::cli
