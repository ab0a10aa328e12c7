// The facts about a pasted message that is not a loader's own.
#pragma once

#include "diagnose/facts/from_text.h"

namespace symdb {

// `facts` has what the text says of the consumer.
Status AddIndirectErrorFacts(const FailedStart& start, const Clues& clues, Index& index,
                             Facts& facts);

// Sets `range_breach` or `range_floor`, if the text or the index shows both packages' versions and
// what the consumer requires.
Status AddListedRange(const Clues& clues, Index& index, Facts& facts);

}  // namespace symdb
