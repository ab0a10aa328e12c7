#pragma once

#include "query/compat_providers.h"

namespace symdb::compat {

// The consumers have their imports. No missing symbol gets its relatives.
StatusOr<CompatResult> FillMatrix(Catalog& catalog, ExportFinder& finder,
                                  std::span<const Party> consumers, Providers& providers,
                                  uint64_t most_cells);

// Drops the parties of the platforms that none of `others` has.
void KeepPlatformsOf(std::span<const Party> others, std::vector<Party>& parties);

}  // namespace symdb::compat
