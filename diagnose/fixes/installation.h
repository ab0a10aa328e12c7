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

// These leave the choice of builds to the installer. The second is empty for the system's own.
std::optional<Installation> PlanInstallation(const Environment& environment,
                                             const InstallWithin& within);
std::optional<Installation> PlanInstallation(const Environment& environment,
                                             const InstallSystemPackages& packages);

}  // namespace symdb
