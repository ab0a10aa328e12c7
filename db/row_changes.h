#pragma once

#include <vector>

#include "db/batch.h"
#include "db/name_table.h"

namespace symdb::db {

// The rows that a commit adds and deletes. Families report in the order of their keys.
class RowChanges {
 public:
  // `package` must outlive this object.
  void BeginFamily(std::string_view package, uint32_t family) {
    families_.push_back({package, family});
  }
  void Gain(NameTable::Slot name, Side side) { Add(name, side, true); }
  void Lose(NameTable::Slot name, Side side) { Add(name, side, false); }

  // Returns the names that have lost their last row.
  StatusOr<std::vector<NameId>> Write(const NameTable& names, const Store& store, Batch& batch);

 private:
  struct FamilyRef {
    std::string_view package;
    uint32_t number;
  };
  struct Change {
    NameTable::Slot name;
    uint32_t family;  // Its position in `families_`.
    Side side;
    bool gained;
  };

  void Add(NameTable::Slot name, Side side, bool gained) {
    changes_.push_back({name, static_cast<uint32_t>(families_.size() - 1), side, gained});
  }
  void SortByKey(const NameTable& names);

  std::vector<FamilyRef> families_;
  std::vector<Change> changes_;
};

}  // namespace symdb::db
