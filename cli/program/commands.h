// The commands of the command line: those of api/, and those that only a terminal has.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/command.h"
#include "cli/parser.h"

namespace symdb::cli {

// Without the operands and options that only programs have.
std::span<const Command> TerminalCommands();
StatusOr<Reply> RunCompletion(Call& call);
StatusOr<Reply> RunManPage(Call& call);
StatusOr<Reply> RunServe(Call& call);

}  // namespace symdb::cli
