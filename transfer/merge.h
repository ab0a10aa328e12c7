// Adds snapshots and other indexes to an index.
#pragma once

#include <functional>
#include <span>

#include "core/os/file.h"
#include "core/results/maintenance.h"
#include "query/catalog.h"

namespace symdb {

// Gives the snapshot at an address.
using Downloader = std::function<StatusOr<File>(const std::string& url)>;

// Each source is a snapshot, an index folder or an address. Publishes all or, on any error,
// nothing. Of two records of one file, the one that is kept does not depend on their order.
StatusOr<MergeResult> Merge(const std::string& folder, std::span<const std::string> sources,
                            const Downloader& download);

}  // namespace symdb
