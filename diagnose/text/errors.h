// Finds the errors of loaders and linkers in pasted text.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/diagnosis.h"

namespace symdb {

// Whether a raw name is known to exist. It decides between readings of a damaged one.
using NameOracle = std::function<bool(std::string_view)>;

// Each distinct error once, in the order of the text, which comes from Unwrap.
std::vector<ReportedError> ExtractErrors(std::string_view text, const NameOracle& known);

}  // namespace symdb
