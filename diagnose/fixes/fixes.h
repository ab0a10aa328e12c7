// From a conclusion to its fixes: those that work in the model, and its advice.
#pragma once

#include "diagnose/fixes/build_search.h"

namespace symdb {

// Fills in the finding's fixes. First come those that leave every requirement satisfied, and of
// those the smallest. Gives the packages of which more builds could give a better one.
StatusOr<std::vector<WantedPackage>> FindFixes(const Inspection& inspection, const Trial& trial,
                                               Diagnosed& diagnosed);

// The advice alone, untested.
std::vector<Fix> AdviceAsFixes(const Environment& environment, const Conclusion& conclusion);

}  // namespace symdb
