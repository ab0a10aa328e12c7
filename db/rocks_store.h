// The store of a generation in a folder: a RocksDB database that never changes. This is the only
// part of symdb that calls RocksDB.
#pragma once

#include "core/os/file.h"
#include "db/batch.h"
#include "db/store.h"

namespace symdb::db {

// Needs no write permission. `pin` is held for as long as the store is open.
StatusOr<std::shared_ptr<const Store>> OpenRocksStore(const std::string& folder, File pin);

enum class Packing : uint8_t {
  kForMoreCommits,
  kFinal,      // Smaller, and slower to write and to add to.
  kRewritten,  // For more commits, in new files that hold no earlier value, and no named rows.
};

// Makes `to`, which must not exist, a durable database with the content of `from` and `batch`.
// `from` is left as it is, and may be empty text. The two share the files that do not change.
Status DeriveRocksStore(const std::string& from, Batch& batch, const std::string& to,
                        Packing packing);

}  // namespace symdb::db
