// The command line as data. The parser, the help, the completions and the man page all read this.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "api/arguments.h"
#include "core/status.h"

namespace symdb::cli {

enum class Exit : uint8_t { kSuccess = 0, kNegative = 1, kCannotRun = 2 };

struct Option {
  std::string_view name;   // Without its dashes.
  std::string_view value;  // What the help calls its value; empty for a flag.
  std::string_view help;
  char letter = 0;
  std::string_view choices;  // Separated by spaces, for completion.
  bool repeats = false;
};

struct Operand {
  std::string_view name;
  std::string_view help;
  int least = 1;
  int most = 1;  // -1 for any number.
  std::string_view choices;
};

struct Invocation;

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view description;
  std::vector<Operand> operands;
  std::vector<Option> options;
  std::vector<std::string_view> examples;
  StatusOr<Exit> (*run)(const Invocation&);
};

std::span<const Command> Commands();
std::span<const Option> GlobalOptions();
std::vector<Option> AllOptions(const Command& command);  // With the global ones.
std::string HelpOf(const Option& option);                // With its choices.
inline constexpr std::string_view kTagline =
    "which Python and conda package versions export a native symbol";
inline constexpr std::string_view kExitStatusHelp =
    "Exit status: 0 found or all done; 1 nothing found, problems found or some packages failed; 2 "
    "could not run.";

// One parsed command line.
struct Invocation : Arguments {
  const Command* command = nullptr;
  char** argv = nullptr;
};

// If help or the version was asked for, prints it and gives an Invocation without a command.
StatusOr<Invocation> ParseCommandLine(int argc, char** argv);

}  // namespace symdb::cli
