// The libraries that have a symbol, whether or not anything loads them.
#pragma once

#include <string>
#include <vector>

#include "diagnose/facts/inspection.h"

namespace symdb {

// Those of the environment or, with `of_system`, those of ld.so.cache. Copies
// of one library count once, and the likeliest to be meant comes first.
std::vector<std::string> FindHolders(const Inspection& inspection, const Symbol& symbol,
                                     bool of_system);

}  // namespace symdb
