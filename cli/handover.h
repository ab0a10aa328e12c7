// The program symdb passes some commands to symdb-full. api/full_handlers.h says why.
#pragma once

#include "cli/parser.h"

namespace symdb::cli {

bool NeedsHandover(const CommandLine& line);

// Replaces this process, so that signals and the exit status need no forwarding. Returns only if it
// cannot.
Status HandOver(const Command& command, char** argv);

}  // namespace symdb::cli
