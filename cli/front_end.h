// What the launcher and the whole program share of running a command line.
#pragma once

#include <span>
#include "api/call.h"
#include "cli/parser.h"

namespace symdb::cli {

// The body of main. `run` does not return.
int Main(int argc, char** argv, void (*run)(std::span<char*> words));

// Runs the command, prints its answer, and ends the process.
[[noreturn]] void RunAndFinish(const CommandLine& line, std::span<char*> words,
                               OpenAnyIndex open_index);
// Ends the process without freeing anything. Taking RocksDB apart would add a tenth to a lookup.
[[noreturn]] void Finish(const StatusOr<Exit>& outcome, std::span<char*> words);

}  // namespace symdb::cli
