#pragma once

#include "core/results/reported_error.h"
#include "diagnose/facts/facts.h"
#include "diagnose/text/clues.h"
#include "query/index.h"

namespace symdb {

// For an error of Windows that names neither a DLL nor a symbol: what the rest of the text
// suggests.
Status AddWindowsFacts(const ReportedError& error, const Clues& clues, Index& index, Facts& facts);

}  // namespace symdb
