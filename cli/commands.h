// The commands of the command line: those of api/, and those that only a terminal has.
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

// Without the operands and options that only programs have.
std::span<const Command> TerminalCommands();
std::vector<Option> AllOptions(const Command& command);  // With the global ones.
std::string HelpOf(const Option& option);                // With its choices.

StatusOr<Reply> RunCompletion(Call& call);
StatusOr<Reply> RunManPage(Call& call);
[[gnu::weak]] StatusOr<Reply> RunServe(Call& call);  // As those of api/full_handlers.h.

}  // namespace symdb::cli
