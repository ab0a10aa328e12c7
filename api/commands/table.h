// Every command that more than the command line has.
#pragma once

#include <span>
#include <string_view>
#include <vector>
#include "api/command.h"

namespace symdb {

// In the order of the help. Each group is defined in its file of this folder.
std::vector<Command> DefineCommands();
std::vector<Command> DiagnosisCommands();
std::vector<Command> ComparingCommands();
std::vector<Command> IndexingCommands();
std::vector<Command> InventoryCommands();

// Those, defined once for the process.
std::span<const Command> Commands();
// Null if this front end offers no such command.
const Command* FindCommand(std::string_view name, FrontEnd front_end);

}  // namespace symdb
