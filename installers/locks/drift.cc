#include "installers/locks/drift.h"

#include <algorithm>
#include <map>

namespace symdb {
namespace {

bool IsInstalledAs(const LockedPackage& package, const ArtifactInfo& installed) {
  return CompareVersions(package.ecosystem, package.version, installed.version) == 0 &&
         (package.ecosystem == Ecosystem::kWheel || package.build == installed.build);
}

ArtifactInfo InfoOfLocked(const LockedPackage& package) {
  return {.ecosystem = package.ecosystem,
          .name = package.name,
          .version = package.version,
          .build = package.build};
}

}  // namespace

std::vector<ArtifactInfo> DriftFrom(const Lock& lock, const LockTarget& target,
                                    std::span<const ArtifactInfo> installed) {
  using Key = std::pair<Ecosystem, std::string>;
  std::map<Key, std::vector<const LockedPackage*>> versions;
  for (const LockedPackage& package : lock.packages) {
    if (package.origin <= LockedPackage::Origin::kAddress && !package.version.empty())
      versions[{package.ecosystem, package.name}].push_back(&package);
  }
  std::map<Key, const LockedPackage*> missing;
  for (const LockedPackage* package :
       SelectPackages(lock, target).value_or(std::vector<const LockedPackage*>())) {
    if (versions.contains({package->ecosystem, package->name}))
      missing[{package->ecosystem, package->name}] = package;
  }
  for (const ArtifactInfo& one : installed) {
    const Key key(one.ecosystem, one.name);
    const std::vector<const LockedPackage*>& locked = versions[key];
    // Another version of the lock's may be there for an extra or a group.
    if (std::ranges::any_of(locked, [&one](const LockedPackage* package) {
          return IsInstalledAs(*package, one);
        })) {
      missing.erase(key);
    } else if (locked.size() == 1) {
      missing.try_emplace(key, locked[0]);
    }
  }
  std::vector<ArtifactInfo> drift;
  for (const auto& [key, package] : missing) drift.push_back(InfoOfLocked(*package));
  return drift;
}

}  // namespace symdb
