#pragma once

#include <set>
#include <string>
#include "core/results/queries.h"
#include "judge/matrix/builds.h"

namespace symdb {

// Sets `result.importers`: the builds that allow the new one, and miss something of it that the old
// one has. Gives the names that are missed, also by builds that do not allow it.
StatusOr<std::set<std::string>> FindImporters(Index& index, const matrix::BuildView& before,
                                              const matrix::BuildView& after, DiffResult& result);

}  // namespace symdb
