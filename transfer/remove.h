#pragma once

#include "core/records/filter.h"
#include "core/results/maintenance.h"
#include "core/results/queries.h"

namespace symdb {

// Removes, in one commit, the artifacts that `list` would give for the filter. If the filter names
// a package that is not indexed, removes nothing.
StatusOr<RemoveResult> RemoveArtifacts(const std::string& folder, const Filter& filter,
                                       bool dry_run);

}  // namespace symdb
