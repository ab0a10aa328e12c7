// Which installer puts builds into an environment, and where.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/environment/environment.h"

namespace symdb {

// By pip, uv or a conda tool, whichever the environment was made with. The builds are of one
// ecosystem. Empty if the system's package manager owns the place.
std::optional<Installation> PlanInstallation(const Environment& environment,
                                             std::vector<ArtifactInfo> builds);

}  // namespace symdb
