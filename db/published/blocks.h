// The data blocks of sorted files, which a published index carries as they are. They are decoded
// here and not by RocksDB, which stops the process on some malformed input.
#pragma once

#include <string>
#include <vector>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "db/batch.h"

namespace symdb::db {

// The changes in some data blocks, in key order. A key may repeat, and its newest change is first.
class Changes {
 public:
  Status AddBlock(std::string_view stored);

  const std::vector<Batch::Change>& all() const { return all_; }
  size_t memory_bytes() const { return arena_.bytes() + all_.size() * sizeof(Batch::Change); }

 private:
  Arena arena_;
  std::vector<Batch::Change> all_;
};

// The data blocks of a whole sorted file, in order, each with its compression byte.
StatusOr<std::vector<std::string_view>> DataBlocksOf(std::string_view file);

}  // namespace symdb::db
