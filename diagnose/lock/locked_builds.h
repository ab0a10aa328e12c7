// Finds in the index the build that an installer would take for each package of a lock.
#pragma once

#include "core/packaging/lock.h"
#include "diagnose/fixes/staging.h"

namespace symdb {

struct LockedBuild {
  enum class State : uint8_t {
    kIndexed,
    kOtherBuild,  // Another of the same version stands in for it.
    kPure,        // It is not indexed, and its name says that it has nothing to load.
    kUnindexed,
    kUnbuilt,  // It has no wheel for the target.
  };
  const LockedPackage* package = nullptr;
  const LockedFile* file = nullptr;  // That would be installed, if the lock names its files.
  State state = State::kUnindexed;
  std::optional<Build> build;  // For the first two states.
};

// They point into the lock.
StatusOr<std::vector<LockedBuild>> FindLockedBuilds(const Lock& lock, const Environment& target,
                                                    Index& index);

}  // namespace symdb
