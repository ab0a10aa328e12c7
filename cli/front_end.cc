#include "cli/front_end.h"

#include <algorithm>
#include <cstdio>
#include <exception>
#include "cli/batch.h"
#include "cli/exhaustion.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "core/os/pages.h"
#include "core/os/this_process.h"
#include "report/report.h"

namespace symdb::cli {
namespace {

// The priority puts it before every library's initialisers.
[[gnu::constructor(101)]] void PrepareHeapFirst() { PrepareHeap(); }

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

}  // namespace

void Finish(const StatusOr<Exit>& outcome, std::span<char*> words) {
  DieIfInterrupted();
  Exit exit = outcome.value_or(Exit::kCannotRun);
  if (!outcome.ok()) {
    PrintError(ToText(outcome.status()));
    const auto own_end = std::ranges::find(words, std::string_view("--"));
    if (std::count(words.begin(), own_end, std::string_view("--json")) > 0)
      Print(ToJson(outcome.status()));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    PrintError(ToText(SystemError("cannot write the output")));
    exit = Exit::kCannotRun;
  }
  std::_Exit(static_cast<int>(exit));
}

void RunAndFinish(const CommandLine& line, std::span<char*> words, OpenAnyIndex open_index) {
  if (line.command == nullptr) Finish(Exit::kSuccess, words);
  Terminal terminal(line.arguments.Flag("quiet"));
  Call call{.front_end = kTerminal,
            .arguments = line.arguments,
            .console = terminal,
            .open_index = open_index};
  Finish(RunForEachOperand(*line.command, call), words);
}

int Main(int argc, char** argv, void (*run)(std::span<char*> words)) {
  std::set_terminate(EndOnException);  // For the other threads.
  PrepareProcess();
  try {
    run({argv, static_cast<size_t>(argc)});
  } catch (...) {
    EndOnException();
  }
  return static_cast<int>(Exit::kCannotRun);
}

}  // namespace symdb::cli
