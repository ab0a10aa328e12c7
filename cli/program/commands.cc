#include "cli/program/commands.h"

#include "api/commands/table.h"
#include "api/options.h"

namespace symdb::cli {
namespace {

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Answer over HTTP, with a web page",
      .description =
          "Read-only. Follows the index as it is written. /api/v1/openapi.json describes the "
          "routes.\nIts address is also a published index, for --db.",
      .options = {NumberOption("port", "N", "The port (default 8080; 0 for a free one)"),
                  TextOption("bind", "ADDRESS", "The IP address to listen on (default 127.0.0.1)"),
                  NumberOption("time-limit-ms", "MS", "For one question (default 2000)"),
                  Repeating(TextOption(
                      "cors", "ORIGIN",
                      "Let pages of this origin ask it, or with * any; may be repeated")),
                  PathOption("access-log", "FILE",
                             "Append a line for each request; - is standard output"),
                  SigningKeyOption()},
      .examples = {"symdb serve --port 8080"},
      .run = RunServe};
}

Command CompletionCommand() {
  static constexpr std::string_view kShells[] = {"bash", "zsh", "fish"};
  return {.name = "completion",
          .summary = "Print a shell's completion script",
          .description = "`cmake --install` installs these too.",
          .operands = {{.name = "SHELL", .help = "bash, zsh or fish", .choices = kShells}},
          .examples = {"source <(symdb completion bash)"},
          .run = RunCompletion};
}

Command ManCommand() {
  return {.name = "man",
          .summary = "Print the man page",
          .description = "In roff.",
          .examples = {"symdb man | man -l -"},
          .run = RunManPage};
}

std::vector<Command> MakeTerminalCommands() {
  std::vector<Command> commands = DefineCommands();
  commands.insert(commands.end(), {ServeCommand(), CompletionCommand(), ManCommand()});
  return ForTerminal(std::move(commands));
}

}  // namespace

std::span<const Command> TerminalCommands() {
  static const std::vector<Command> kCommands = MakeTerminalCommands();
  return kCommands;
}

}  // namespace symdb::cli
