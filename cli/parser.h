// From the words of a command line to a command and its arguments.
#pragma once

#include <span>
#include <string>
#include <vector>
#include "api/command.h"

namespace symdb::cli {

enum class Exit : uint8_t { kSuccess = 0, kNegative = 1, kCannotRun = 2 };

inline constexpr std::string_view kTagline =
    "which Python and conda package versions export a native symbol";
inline constexpr std::string_view kExitStatusHelp =
    "Exit status: 0 found or all done; 1 nothing found, problems found or some packages failed; 2 "
    "could not run.";

struct CommandLine {
  const Command* command = nullptr;
  Arguments arguments;
};

// Without the operands and options that only programs have.
std::vector<Command> ForTerminal(std::vector<Command> commands);
std::vector<Option> AllOptions(const Command& command);  // With the global ones.
std::string HelpOf(const Option& option);                // With its choices.

// The first word that is neither an option nor the value of one. Empty if there is none.
std::string_view CommandWord(std::span<char*> words);
// If help or the version was asked for, prints it and gives no command.
StatusOr<CommandLine> ParseCommandLine(std::span<char*> words, std::span<const Command> commands);

}  // namespace symdb::cli
