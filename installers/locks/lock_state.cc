#include "installers/locks/lock_state.h"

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

std::vector<const LockedPackage*> Selected(const Lock& lock, const LockTarget& target) {
  return SelectPackages(lock, target).value_or(std::vector<const LockedPackage*>());
}

Lock WithPart(Lock lock, const ConflictingPart& part) {
  lock.chosen.extras.insert(part.marker_name);
  // They go first, so that of two builds of one package theirs is taken.
  if (lock.roots) lock.roots->insert(lock.roots->begin(), part.roots.begin(), part.roots.end());
  return lock;
}

int Likeness(const Lock& lock, const LockTarget& target, std::span<const ArtifactInfo> installed) {
  const auto local_part = [](std::string_view version) {
    return version.substr(PublicVersion(version).size());
  };
  int likeness = 0;
  for (const LockedPackage* package : Selected(lock, target)) {
    const auto one = std::ranges::find(installed, package->name, &ArtifactInfo::name);
    if (one == installed.end()) {
      likeness -= 2;
    } else if (IsInstalledAs(*package, *one)) {
      likeness += 2;
    } else if (Contains(one->version, "+") &&
               local_part(one->version) == local_part(package->version)) {
      likeness += 1;
    }
  }
  return likeness;
}

// Null if none fits better than each other, and as well as no part at all.
const ConflictingPart* InstalledPart(const Lock& lock, std::span<const ConflictingPart> rivals,
                                     const LockTarget& target,
                                     std::span<const ArtifactInfo> installed) {
  std::vector<int> likeness;
  for (const ConflictingPart& part : rivals)
    likeness.push_back(Likeness(WithPart(lock, part), target, installed));
  const auto best = std::ranges::max_element(likeness);
  if (best == likeness.end() || std::ranges::count(likeness, *best) > 1 ||
      *best < Likeness(lock, target, installed))
    return nullptr;
  return &rivals[best - likeness.begin()];
}

// Those that the chosen parts have, and those of any other part of which another version is
// installed.
std::vector<ArtifactInfo> DriftFrom(const Lock& lock, const LockTarget& target,
                                    std::span<const ArtifactInfo> installed) {
  using Key = std::pair<Ecosystem, std::string>;
  std::map<Key, std::vector<const LockedPackage*>> versions;
  for (const LockedPackage& package : lock.packages) {
    if (package.origin <= LockedPackage::Origin::kAddress && !package.version.empty())
      versions[{package.ecosystem, package.name}].push_back(&package);
  }
  std::map<Key, const LockedPackage*> missing;
  for (const LockedPackage* package : Selected(lock, target)) {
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
  drift.reserve(missing.size());
  for (const auto& [key, package] : missing) drift.push_back(InfoOfLocked(*package));
  return drift;
}

}  // namespace

LockState StateOfLock(Lock lock, const LockTarget& target,
                      std::span<const ArtifactInfo> installed) {
  LockState state;
  const std::vector<std::vector<ConflictingPart>> conflicts = std::move(lock.conflicts);
  for (const std::vector<ConflictingPart>& rivals : conflicts) {
    const ConflictingPart* chosen = InstalledPart(lock, rivals, target, installed);
    if (chosen == nullptr) continue;
    lock = WithPart(std::move(lock), *chosen);
    for (const ConflictingPart& one : rivals)
      (&one == chosen ? state.chosen : state.ruled_out).push_back(one.part);
  }
  for (const LockedPackage& package : lock.packages) {
    const bool has_local_fork =
        Contains(package.version, "+") &&
        std::ranges::count(lock.packages, package.name, &LockedPackage::name) > 1;
    if (!conflicts.empty() || has_local_fork) state.forked.insert(package.name);
  }
  state.drift = DriftFrom(lock, target, installed);
  return state;
}

}  // namespace symdb
