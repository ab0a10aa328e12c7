#include "cli/handover.h"

#include <unistd.h>

#include "api/full_handlers.h"
#include "api/index_choice.h"
#include "api/places.h"

namespace symdb::cli {
namespace {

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
  return command.run == nullptr || NamesPublishedIndex(line.arguments) ||
         (command.needs_full_program != nullptr && command.needs_full_program(line.arguments));
}

Status HandOver(const Command& command, char** argv) {
  ASSIGN_OR_RETURN(const std::string program, FullProgramPath());
  if (command.examines_loader_variables) SetLoaderVariablesAside();
  execv(program.c_str(), argv);
  return SystemError("`symdb ", command.name, "` needs symdb-full, beside symdb or at ", program);
}

}  // namespace symdb::cli
