// Someone has run `pip install -U numpy` in a locked project. The lock is sound as a rule, so the
// fix is the project's own sync, and no change to its requirements.
#pragma once

#include "diagnose/fixes/build_search.h"

namespace symdb {

struct DriftCure {
  Fix fix;
  std::vector<ArtifactInfo> unindexed;  // The locked builds without which it could not be tried.
};

// Nothing if none of `packages` has drifted, or if the locked builds fail too.
StatusOr<std::optional<DriftCure>> CureDrift(const SearchContext& context,
                                             std::span<const PackageRef> packages);

}  // namespace symdb
