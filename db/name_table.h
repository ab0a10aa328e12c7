#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "core/base/arena.h"
#include "db/batch.h"
#include "db/reader.h"

namespace symdb::db {

// The writer's names. A name gets a slot at once, and its id at the commit, when all the names that
// are new can be looked up and numbered in sorted order. Slots outlast a commit, as a cache.
class NameTable {
 public:
  using Slot = uint32_t;

  // `complete` says that the index has no names, so that one that is not here is new.
  explicit NameTable(bool complete) : complete_(complete) {}

  Slot Intern(std::string_view name);
  // Records an id that the caller has read from the index.
  void Adopt(std::string_view name, NameId id) { items_[Intern(name)].id = id; }

  // Gives every slot its id. New names are numbered from `meta`, and returned in the order of their
  // ids.
  StatusOr<std::vector<std::string_view>> Resolve(Reader& reader, Meta& meta);

  NameId id(Slot slot) const { return items_[slot].id; }
  size_t memory_bytes() const { return arena_.bytes() + items_.size() * 64; }

 private:
  static constexpr NameId kUnknown = UINT64_MAX;
  struct Item {
    std::string_view name;
    NameId id = kUnknown;
  };

  Status FindStored(const Store& store, std::span<const std::pair<std::string_view, Slot>> names);

  Arena arena_;
  absl::flat_hash_map<std::string_view, Slot, TextHash> slots_;
  std::vector<Item> items_;
  size_t resolved_ = 0;  // The slots before this one have ids.
  bool complete_;
};

// Writes the blocks and ranges that change when `added` are given the ids from `first_id` on, and
// `removed` go.
Status WriteNames(Reader& reader, NameId first_id, std::span<const std::string_view> added,
                  std::span<const NameId> removed, Batch& batch);

}  // namespace symdb::db
