#pragma once

#include "query/catalog.h"

namespace symdb {

// Compares the exports of two artifacts. Each specification must name one version; of its builds,
// the two that are most alike are taken. Static archives count only if the filter asks for them.
StatusOr<DiffResult> Diff(Catalog& catalog, const PackageSpec& old_spec,
                          const PackageSpec& new_spec, const Filter& filter, const Page& page);

}  // namespace symdb
