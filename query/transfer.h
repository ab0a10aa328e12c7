// export and merge.
#pragma once

#include <functional>
#include <span>

#include "core/file.h"
#include "core/maintenance_results.h"
#include "query/catalog.h"

namespace symdb {

// `path` gets its content all at once.
StatusOr<ExportResult> Export(Catalog& catalog, const Filter& filter, const std::string& path);

// Gives the snapshot at an address.
using Downloader = std::function<StatusOr<File>(const std::string& url)>;

// Each source is a snapshot, an index folder or an address. Publishes all or, on any error,
// nothing. Of two records of one file, the one that is kept does not depend on their order.
StatusOr<MergeResult> Merge(const std::string& folder, std::span<const std::string> sources,
                            const Downloader& download);

}  // namespace symdb
