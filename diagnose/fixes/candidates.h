#pragma once

#include "diagnose/facts/inspection.h"
#include "judge/environment/staging.h"

namespace symdb {

// The builds that could take the place of the installed one: those of its own version first, then
// outwards from it. If none is installed, the newest first. Pre-releases come last, unless pip
// would take them. None is from a place that the package does not come from.
StatusOr<std::vector<Build>> CandidateBuilds(const Inspection& inspection, Ecosystem ecosystem,
                                             const std::string& name);

// Whether one is installed, or an installed package asks for one.
bool TakesPreReleases(const Environment& environment, Ecosystem ecosystem, const std::string& name);

}  // namespace symdb
