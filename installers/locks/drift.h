// How an environment differs from its project's lock.
#pragma once

#include <span>

#include "installers/locks/selection.h"

namespace symdb {

// The locked builds that are not installed: those that a plain installation has, and those of an
// extra or a group of which another version is installed.
std::vector<ArtifactInfo> DriftFrom(const Lock& lock, const LockTarget& target,
                                    std::span<const ArtifactInfo> installed);

}  // namespace symdb
