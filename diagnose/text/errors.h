// Finds the errors of loaders and linkers in pasted text.
//
// Each tool's message has a shape, which is a phrase such as "undefined symbol:" with the file
// before it and the name after it. The phrase is matched across line breaks, and its neighbours are
// read from there. This is the one place where other tools' words become types.
#pragma once

#include <string_view>
#include <vector>

#include "diagnose/text/damaged_symbol.h"

namespace symdb {

// Each distinct error once, in the order of the text, which comes from Unwrap.
std::vector<ReportedError> ExtractErrors(std::string_view text, const NameOracle& known);

}  // namespace symdb
