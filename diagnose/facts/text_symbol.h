#pragma once

#include "diagnose/facts/from_text.h"

namespace symdb {

// For an undefined symbol. `facts` has what the text says of the consumer.
StatusOr<TextFacts> FactsOfSymbolError(const ReportedError& error, const Clues& clues, Index& index,
                                       Facts facts);

}  // namespace symdb
