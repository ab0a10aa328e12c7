// Where exact names occur: the step that every symbol query is built on.
#pragma once

#include "query/hit_finder.h"

namespace symdb {

// With `counts`, only the versions that it accepts have the names, and every package is summarised.
using ReleaseTest = std::function<bool(Ecosystem, const db::Release&, Platform)>;
StatusOr<Occurrences> FindOccurrences(Catalog& catalog, const SymbolSpec& symbol, Side side,
                                      const Filter& filter, const Page& page,
                                      const ReleaseTest& counts = nullptr);

// Whether there is any occurrence. Without `markers`, the linker's version-name symbols do not
// count.
StatusOr<bool> Occurs(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter,
                      bool markers = true);

}  // namespace symdb
