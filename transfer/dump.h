// The index as gzipped CSV tables, for DuckDB, pandas and their like. docs/tools.md has the
// columns.
#pragma once

#include "core/results/maintenance.h"
#include "query/catalog.h"

namespace symdb {

StatusOr<ExportResult> Dump(Catalog& catalog, const Filter& filter, const std::string& folder);

}  // namespace symdb
