// What `pick` is asked.
#pragma once

#include "diagnose/lock/locked_builds.h"
#include "installers/locks/resolver.h"

namespace symdb {

struct PickQuestion {
  Ecosystem ecosystem = Ecosystem::kWheel;
  // Their markers hold. Of an installed environment, the packages that these do not name stay.
  std::vector<Requirement> requirements;
  std::vector<Requirement> constraints;
  CheckedTarget target;
  LocalSystem* local = nullptr;
  MatchSources match;  // May be null.
  Resolver resolver;   // If it is null, the choice is among the indexed builds.
  // Takes note of a build that is not indexed, and says whether it may be fetched. May be null.
  std::function<bool(const LockedBuild&)> want;
  bool takes_unindexed =
      false;  // Otherwise an indexed release goes before a newer one that is not.
};

}  // namespace symdb
