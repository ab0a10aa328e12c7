// The command that installs exactly some builds, and nothing else.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "diagnose/environment/environment.h"

namespace symdb {

// For pip, uv or a conda tool, whichever the environment was made with. The builds are of one
// ecosystem. Empty if one has a name or version that an installer could take for something else,
// or if the system's package manager owns the place.
std::vector<std::string> InstallCommand(const Environment& environment,
                                        std::span<const ArtifactInfo> builds);

}  // namespace symdb
