#pragma once

#include "query/catalog.h"

namespace symdb {

// who-exports and who-imports.
StatusOr<LookupResult> Lookup(Catalog& catalog, std::string_view symbol, Side side,
                              const Filter& filter, const Page& page);

}  // namespace symdb
