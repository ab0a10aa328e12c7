// What the grid and the lists of compat share.
#pragma once

#include "core/results/compat.h"

namespace symdb {

// The libraries and the symbols that are missed most.
std::string MissingText(const CompatResult& result);

}  // namespace symdb
