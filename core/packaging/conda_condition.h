// The condition of a conda dependency (CEP 43), as in `helper[version="<2",when="python<3.11 and
// __unix"]`: package specifications that are joined by `and`, `or` and parentheses.
#pragma once

#include <optional>
#include <string_view>
#include "core/packaging/marker.h"

namespace symdb {

// Nothing if it cannot be read, or hangs on what the target does not say.
std::optional<bool> EvaluateCondaCondition(std::string_view condition, const MarkerTarget& target);

}  // namespace symdb
