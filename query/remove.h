#pragma once

#include "core/filter.h"
#include "core/maintenance_results.h"
#include "core/results.h"

namespace symdb {

// Removes, in one commit, the artifacts that `list` would give for the filter. If the filter names
// a package that is not indexed, removes nothing.
StatusOr<RemoveResult> RemoveArtifacts(const std::string& folder, const Filter& filter,
                                       bool dry_run);

}  // namespace symdb
