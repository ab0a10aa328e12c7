// A generation's store for a process that asks one question. Opening RocksDB would take longer than
// the answer, so this reads the sorted files itself.
#pragma once

#include "core/os/file.h"
#include "db/store.h"

namespace symdb::db {

// `runs` are the paths of the sorted files, newest first. `pin` is held for as long as the store is
// open.
StatusOr<std::shared_ptr<const Store>> OpenLookupStore(std::span<const std::string> runs, File pin);

}  // namespace symdb::db
