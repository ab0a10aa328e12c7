// The program `symdb` of a source build.
//
// A lookup's time is mostly the program's start, and the shared libraries of the other commands
// (libcurl, TBB) take longer to load than a lookup takes to run. So this small static program
// answers lookups in a local index, and turns into symdb-full for everything else. A release links
// all its libraries statically, and needs no launcher.
#include <algorithm>
#include "api/places.h"
#include "cli/front_end.h"
#include "core/os/this_process.h"

namespace symdb::cli {
namespace {

// The variables that break a user's Python could break symdb-full too. So for the commands that
// examine them they are set aside, where Variables::Current finds them.
void SetLoaderVariablesAside(std::span<char*> words) {
  const std::string_view command = CommandWord(words);
  const bool is_session = words.size() > 1 && std::string_view(words[1]) == "--session";
  if (!is_session && command != "doctor" && command != "explain" && command != "run" &&
      command != "pick")
    return;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"})
    RenameVariable(name, Cat("SYMDB_SAVED_", name));
}

[[noreturn]] void HandOver(std::span<char*> words) {
  const std::string program =
      FindNearby({"symdb-full", SYMDB_FULL_FROM_BIN, "../data/libexec/symdb/symdb-full"});
  if (program.empty()) {
    Finish(absl::UnknownError(Cat("symdb-full is neither beside ", PathOfOwnProgram(),
                                  " nor at " SYMDB_FULL_FROM_BIN " from there")),
           words);
  }
  SetLoaderVariablesAside(words);
  Finish(BecomeProgram(program, words.data()), words);
}

[[noreturn]] void Launch(std::span<char*> words) {
  const std::vector<Command> lookups = ForTerminal(LookupCommands());
  if (std::ranges::count(lookups, CommandWord(words), &Command::name) == 0) HandOver(words);
  const StatusOr<CommandLine> line = ParseCommandLine(words, lookups);
  if (!line.ok()) Finish(line.status(), words);
  if (line->command != nullptr && MayAskPublishedIndex(line->arguments)) HandOver(words);
  RunAndFinish(*line, words, OpenLocalIndex);
}

}  // namespace

}  // namespace symdb::cli

int main(int argc, char** argv) { return symdb::cli::Main(argc, argv, symdb::cli::Launch); }
