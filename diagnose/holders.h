// The libraries that have a symbol, whether or not anything loads them.
#pragma once

#include <string>
#include <vector>

#include "diagnose/case.h"

namespace symdb {

// Those of the environment or, if it has none and `system_too` is set, those of ld.so.cache. Copies
// of one library count once, and the likeliest to be meant comes first.
std::vector<std::string> FindHolders(const Case& at_hand, const Symbol& symbol, bool system_too);

}  // namespace symdb
