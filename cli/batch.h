#pragma once

#include <span>

#include "cli/parser.h"

namespace symdb::cli {

// Looks up many symbols on all cores, and prints a line for each, in their order. Among the
// operands, "-" stands for the symbols of a listing on standard input.
StatusOr<Exit> RunBatch(const Command& command, Call& call, std::span<const std::string> operands);

}  // namespace symdb::cli
