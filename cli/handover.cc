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

bool NeedsFullProgram(const CommandLine& line) {
  const Command& command = *line.command;
  // In the full program every handler is there, so all but the plain questions count.
  const bool is_heavy =
      IsFullProgram() ? (command.offered & kOpenIndex) == 0 : command.run == nullptr;
  return is_heavy || NamesPublishedIndex(line.arguments) ||
         (command.needs_full_program != nullptr && command.needs_full_program(line.arguments));
}

Status BecomeFullProgram(char** argv, bool examines_loader_variables) {
  if (&KeepFromHostsModules != nullptr) KeepFromHostsModules();
  if (IsFullProgram()) return OkStatus();
  ASSIGN_OR_RETURN(const std::string program, FullProgramPath());
  if (examines_loader_variables) SetLoaderVariablesAside();
  execv(program.c_str(), argv);
  return SystemError("cannot run ", program);
}

}  // namespace symdb::cli
