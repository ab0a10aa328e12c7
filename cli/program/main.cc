// The whole program: `symdb` of a release, and `symdb-full` behind the launcher of a source build.
#include <openssl/crypto.h>
#include <algorithm>
#include "api/commands/published.h"
#include "api/session/server.h"
#include "cli/front_end.h"
#include "cli/program/commands.h"
#include "core/os/this_process.h"

namespace symdb::cli {
namespace {

// A static program that opened one of the host's modules would get a second, other C library.
void KeepFromHostsModules() {
  if (!SYMDB_IS_STATIC) return;
  UseBuiltInNameServices();
  // OpenSSL's settings may name providers and engines.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

bool IsLocalLookup(const CommandLine& line) {
  return line.command != nullptr &&
         std::ranges::count(LookupCommands(), line.command->name, &Command::name) > 0 &&
         !MayAskPublishedIndex(line.arguments);
}

[[noreturn]] void RunProgram(std::span<char*> words) {
  if (words.size() == 3 && std::string_view(words[1]) == "--session") {
    KeepFromHostsModules();
    ServeSession(words[2]);
  }
  const StatusOr<CommandLine> line = ParseCommandLine(words, TerminalCommands());
  if (!line.ok()) Finish(line.status(), words);
  if (!IsLocalLookup(*line)) KeepFromHostsModules();  // It would show in a lookup's time.
  RunAndFinish(*line, words, OpenChosenIndex);
}

}  // namespace

}  // namespace symdb::cli

int main(int argc, char** argv) { return symdb::cli::Main(argc, argv, symdb::cli::RunProgram); }
