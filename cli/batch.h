#pragma once

#include <span>

#include "cli/command.h"
#include "query/lookup.h"

namespace symdb::cli {

// Answers many symbols on all cores, and prints a line for each, in their order.
StatusOr<Exit> RunBatch(const db::Generation& generation, std::span<const std::string> symbols,
                        const LookupOptions& options, bool json);

}  // namespace symdb::cli
