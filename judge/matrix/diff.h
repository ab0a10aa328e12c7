#pragma once

#include "core/records/filter.h"
#include "query/index.h"

namespace symdb {

struct DiffSide {
  PackageSpec spec;                // Must name one version.
  const Artifact* file = nullptr;  // In its place. Its binaries have their tables.
};

// Compares the exports of two artifacts. Of a version's builds, the two that are most alike are
// taken. Static archives count only if the filter asks for them.
StatusOr<DiffResult> Diff(Index& index, const DiffSide& before, const DiffSide& after,
                          const Filter& filter, const Page& page);

}  // namespace symdb
