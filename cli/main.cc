#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "cli/command.h"
#include "cli/output.h"

namespace symdb::cli {
namespace {

StatusOr<Exit> Run(int argc, char** argv) {
  ASSIGN_OR_RETURN(const Invocation invocation, ParseCommandLine(argc, argv));
  return invocation.command == nullptr ? Exit::kSuccess : invocation.command->run(invocation);
}

Exit Main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  const StatusOr<Exit> exit = Run(argc, argv);
  if (!exit.ok()) {
    PrintError(ToText(exit.status()));
    if (std::find(argv, argv + argc, std::string_view("--json")) != argv + argc)
      Print(ToJson(exit.status()));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    PrintError(ToText(SystemError("cannot write the output")));
    return Exit::kCannotRun;
  }
  return exit.value_or(Exit::kCannotRun);
}

}  // namespace
}  // namespace symdb::cli

// The output is flushed by now, and taking RocksDB's globals apart would add a tenth to a lookup.
int main(int argc, char** argv) { std::_Exit(static_cast<int>(symdb::cli::Main(argc, argv))); }
