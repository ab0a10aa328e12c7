#include "judge/environment/unmet.h"

#include <algorithm>
#include "judge/data/packages.h"

namespace symdb {

bool IsPackageOfModule(std::string_view package, std::string_view module) {
  const std::string name = NormalizeName(package);
  const std::string own = NormalizeName(module);
  return name == own || name == "py" + own || name == "python-" + own || name == own + "-python" ||
         name == PackageOfModule(module);
}

std::vector<UnmetRequirement> UnmetRequirementsOf(const Environment& environment,
                                                  const InstalledPackage& package) {
  std::vector<UnmetRequirement> unmet;
  for (Requirement& one : environment.RequirementsOf(package)) {
    const InstalledPackage* other = environment.Find(one.ecosystem, one.name);
    if (other != nullptr && (other->info.name != one.name || one.Allows(other->info))) continue;
    if (other == nullptr && one.name == "python") continue;
    unmet.push_back({&package, std::move(one), other});
  }
  return unmet;
}

std::vector<UnmetRequirement> UnmetRequirements(const Environment& environment) {
  std::vector<UnmetRequirement> unmet;
  for (const InstalledPackage& package : environment.packages)
    std::ranges::move(UnmetRequirementsOf(environment, package), std::back_inserter(unmet));
  return unmet;
}

}  // namespace symdb
