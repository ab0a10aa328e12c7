// Finds in the index the build that an installer would take for each package of a lock.
#pragma once

#include "diagnose/lock/target.h"
#include "judge/environment/staging.h"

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

// As Solver::Match, for the sources of the lock.
using MatchSources = std::function<std::vector<SourceMatch>(std::span<const ArtifactPtr>)>;

// They point into the lock. `match` may be null.
StatusOr<std::vector<LockedBuild>> FindLockedBuilds(const Lock& lock, const CheckedTarget& target,
                                                    Index& index, const MatchSources& match);

}  // namespace symdb
