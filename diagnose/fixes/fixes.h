// From a conclusion to its fixes: those that work in the model, and its advice.
#pragma once

#include <set>

#include "diagnose/causes/table.h"
#include "diagnose/fixes/trial.h"

namespace symdb {

// Fills in the finding's fixes, the smallest change first. Gives the packages that a build which
// failed would have needed too.
StatusOr<std::set<PackageRef>> FindFixes(const Inspection& inspection, const Trial& trial,
                                         Diagnosed& diagnosed);

// The advice alone, untested.
std::vector<Fix> AdviceAsFixes(const Environment& environment, const Conclusion& conclusion);

}  // namespace symdb
