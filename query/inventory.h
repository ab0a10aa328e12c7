// What is in an index.
#pragma once

#include "core/results/maintenance.h"
#include "query/catalog.h"

namespace symdb {

// `list`, and with the contents `show`, whose binaries the filter narrows too.
StatusOr<ArtifactsResult> ListArtifacts(Catalog& catalog, bool with_contents, const Filter& filter,
                                        const Page& page);

StatsResult Stats(const db::Generation& generation);

}  // namespace symdb
