#include <unistd.h>

#include <filesystem>

#include "cli/handlers.h"

namespace symdb::cli {
namespace {

// Replaces this process, so that signals and the exit status need no forwarding.
Status RunInFullProgram(const Invocation& invocation) {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error)
    return absl::UnknownError(Cat("cannot locate symdb through /proc/self/exe: ", error.message()));
  std::filesystem::path program = self.parent_path() / "symdb-full";
  if (access(program.c_str(), F_OK) != 0) program = self.parent_path() / SYMDB_FULL_FROM_BIN;
  execv(program.c_str(), invocation.argv);
  return SystemError("`symdb ", invocation.command->name, "` needs symdb-full, beside symdb or at ",
                     program.lexically_normal().string());
}

}  // namespace

StatusOr<Exit> RunIndex(const Invocation& invocation) { return RunInFullProgram(invocation); }

}  // namespace symdb::cli
