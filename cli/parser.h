#pragma once

#include "cli/commands.h"

namespace symdb::cli {

struct CommandLine {
  const Command* command = nullptr;
  Arguments arguments;
};

// If help or the version was asked for, prints it and gives no command.
StatusOr<CommandLine> ParseCommandLine(int argc, char** argv);

}  // namespace symdb::cli
