#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>

#include "api/session/server.h"
#include "cli/batch.h"
#include "cli/exhaustion.h"
#include "cli/handover.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace symdb::cli {
namespace {

// Ends the process without freeing anything. Taking RocksDB apart would add a tenth to a lookup.
[[noreturn]] void Finish(const StatusOr<Exit>& outcome, std::span<char*> words) {
  DieIfInterrupted();
  Exit exit = outcome.value_or(Exit::kCannotRun);
  if (!outcome.ok()) {
    PrintError(ToText(outcome.status()));
    if (std::ranges::count(words, std::string_view("--json")) > 0) Print(ToJson(outcome.status()));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    PrintError(ToText(SystemError("cannot write the output")));
    exit = Exit::kCannotRun;
  }
  std::_Exit(static_cast<int>(exit));
}

StatusOr<Exit> RunAndPrint(const Command& command, Call& call, std::string_view separator = "") {
  ASSIGN_OR_RETURN(const Reply reply, Run(command, call));
  Print(call.arguments.Flag("json") ? reply.Json() : Cat(separator, reply.Text()));
  if (!reply.doubt().ok()) {
    std::fflush(stdout);  // So that the error comes last.
    PrintError(ToText(reply.doubt()));
    return Exit::kCannotRun;
  }
  return reply.positive() ? Exit::kSuccess : Exit::kNegative;
}

StatusOr<Exit> RunForEachOperand(const Command& command, Call& call) {
  const auto operand = std::ranges::find(command.operands, Operand::Count::kEach, &Operand::count);
  if (operand == command.operands.end()) return RunAndPrint(command, call);
  const std::string name = Lower(operand->name);
  const std::vector<std::string> values = call.arguments.List(name);
  Exit worst = Exit::kSuccess;
  for (const std::string& value : values) {
    call.arguments.values[name] = {value};
    if (command.batch_side && std::ranges::count(values, "-") > 0)
      return RunBatch(command, call, values);
    ASSIGN_OR_RETURN(const Exit exit,
                     RunAndPrint(command, call, &value == values.data() ? "" : "\n"));
    worst = std::max(worst, exit);
  }
  return worst;
}

[[noreturn]] void Main(int argc, char** argv) {
  const std::span<char*> words(argv, std::find(argv, argv + argc, std::string_view("--")));
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  if (argc == 3 && std::string_view(argv[1]) == "--session") {
    const Status full = BecomeFullProgram(argv, /*examines_loader_variables=*/true);
    if (!full.ok()) Finish(full, words);
    ServeSession(static_cast<int>(ParseUnsigned(argv[2]).value_or(0)));
  }
  const StatusOr<CommandLine> line = ParseCommandLine(argc, argv);
  if (!line.ok()) Finish(line.status(), words);
  if (line->command == nullptr) Finish(Exit::kSuccess, words);
  if (NeedsFullProgram(*line)) {
    const Status full = BecomeFullProgram(argv, line->command->examines_loader_variables);
    if (!full.ok()) Finish(full, words);
  }

  Terminal terminal(line->arguments.Flag("quiet"));
  Call call{kTerminal, line->arguments, terminal};
  Finish(RunForEachOperand(*line->command, call), words);
}

}  // namespace
}  // namespace symdb::cli

int main(int argc, char** argv) {
  std::set_terminate(symdb::cli::EndOnException);  // For the other threads.
  try {
    symdb::cli::Main(argc, argv);
  } catch (...) {
    symdb::cli::EndOnException();
  }
}
