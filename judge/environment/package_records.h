// What installers leave behind: conda-meta/*.json, and *.dist-info with its RECORD.
#pragma once

#include <string>
#include <vector>

#include "judge/environment/environment.h"

namespace symdb {

// By ecosystem and name. A record that cannot be read is left out. `environment` has its sites.
std::vector<InstalledPackage> ReadPackageRecords(Tree& tree, const Environment& environment);

}  // namespace symdb
