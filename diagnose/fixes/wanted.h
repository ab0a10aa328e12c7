// What a search of a registry needs to know to fetch few builds.
#pragma once

#include "core/results/diagnosis.h"
#include "judge/environment/environment.h"

namespace symdb {

// Some version of a finding's provider or consumer. The caller adds what has been tried.
WantedPackage WantedCure(const Environment& environment, const Finding& finding,
                         const PackageRef& package, bool as_provider);

// The very build that an installer would bring.
WantedPackage WantedCompanion(const Environment& environment, const ArtifactInfo& build);

}  // namespace symdb
