// Which of a name's many exporters is its home.
//
// A thousand wheels export sqlite3_open, from auditwheel's copy of libsqlite3 or from a library of
// their own that has SQLite linked in. The home is the library that the name's importers need, or
// that the name is named after. A page of matches may hold only copies, so the packages that ship
// such a library are asked as well.
#pragma once

#include "query/catalog.h"
#include "query/symbol_spec.h"

namespace symdb {

// `page` is the first or a later page of the exporters. With few of them it finds nothing.
StatusOr<Homes> FindHomes(Catalog& catalog, const SymbolSpec& symbol, const Filter& filter,
                          const Occurrences& page);

}  // namespace symdb
