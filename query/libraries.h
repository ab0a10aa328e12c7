#pragma once

#include "query/catalog.h"
#include "query/contents_cache.h"

namespace symdb {

// who-provides (kExport) and who-needs, for a library's name or a version node.
StatusOr<LibraryResult> FindLibrary(Catalog& catalog, std::string_view name, Side side,
                                    const Filter& filter, const Page& page,
                                    ContentsCache* cache = nullptr);

}  // namespace symdb
