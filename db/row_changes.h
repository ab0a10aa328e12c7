#pragma once

#include <map>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include "db/batch.h"
#include "db/reader.h"

namespace symdb::db {

// The rows that a commit changes.
class RowChanges {
 public:
  RowChanges(const Store& store, Batch& batch) : store_(store), batch_(batch) {}

  struct FamilySide {
    std::string_view package;
    uint32_t family = 0;
    Side side = Side::kExport;
    bool is_stored = false;
  };
  // Once for each side of a family. The ids are ascending, and it may have some of `gained`
  // already.
  Status Change(const FamilySide& family, std::span<const NameId> gained,
                std::span<const NameId> lost);

  // The names that have lost their last row, ascending.
  StatusOr<std::vector<NameId>> UnusedNames();

 private:
  struct BlockChanges {
    uint32_t lost = 0;                     // By some row.
    std::map<std::string, uint32_t> rows;  // Those that lost any, with what is left of them.
  };

  const Store& store_;
  Batch& batch_;
  std::map<uint64_t, BlockChanges> shrunk_;
  absl::flat_hash_map<uint64_t, uint32_t> gained_;  // By block: the names that some row gained.
};

}  // namespace symdb::db
