// The program symdb passes some commands to symdb-full. api/full_handlers.h says why.
#pragma once

#include "cli/parser.h"

namespace symdb::cli {

bool NeedsFullProgram(const CommandLine& line);

// Makes this process the full program, and fails if it cannot. `symdb` replaces itself, so that
// signals and the exit status need no forwarding.
Status BecomeFullProgram(char** argv, bool examines_loader_variables);

// The one static program of a release defines this. It stops its libraries from loading the host's.
[[gnu::weak]] void KeepFromHostsModules();

}  // namespace symdb::cli
