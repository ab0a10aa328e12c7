#pragma once

#include "query/catalog.h"

namespace symdb {

struct LookupOptions {
  Side side = Side::kExport;
  Filter filter;
  Page page;
  // Also for a hit, in the versions that lack it. That costs several times as much as the hit.
  bool relatives_of_hits = true;
};

// who-exports and who-imports.
StatusOr<LookupResult> Lookup(Catalog& catalog, std::string_view symbol,
                              const LookupOptions& options);

}  // namespace symdb
