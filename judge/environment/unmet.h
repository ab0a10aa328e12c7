// The requirements of installed packages that an environment does not meet, as `pip check` lists
// them.
#pragma once

#include "judge/environment/environment.h"

namespace symdb {

struct UnmetRequirement {
  const InstalledPackage* package = nullptr;
  Requirement requirement;
  const InstalledPackage* installed =
      nullptr;  // In a version that it rules out. Null if there is none.
};

// They point into the environment.
std::vector<UnmetRequirement> UnmetRequirements(const Environment& environment);
std::vector<UnmetRequirement> UnmetRequirementsOf(const Environment& environment,
                                                  const InstalledPackage& package);

// Whether a package of that name is the likely home of a top-level module, as pyyaml is of yaml.
bool IsPackageOfModule(std::string_view package, std::string_view module);

}  // namespace symdb
