// A generation's store for a process that asks one question. Opening RocksDB would take longer than
// the answer, so this reads the sorted files itself.
#pragma once

#include "core/base/file.h"
#include "db/store.h"

namespace symdb::db {

// In a generation's folder, a line with the name of each sorted file, newest first.
inline constexpr std::string_view kRunListFile = "symdb.runs";

// Their paths. Empty unless the folder has a run list and exactly the sorted files that it names.
std::vector<std::string> ListedRuns(const std::string& folder);

// `pin` is held for as long as the store is open.
StatusOr<std::shared_ptr<const Store>> OpenLookupStore(std::span<const std::string> runs, File pin);

}  // namespace symdb::db
