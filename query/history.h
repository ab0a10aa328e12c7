#pragma once

#include "query/catalog.h"

namespace symdb {

// For each package that exports the symbol or a near relative: what each of its builds has.
// `page.limit` counts packages.
StatusOr<HistoryResult> History(Catalog& catalog, std::string_view symbol, const Filter& filter,
                                const Page& page);

}  // namespace symdb
