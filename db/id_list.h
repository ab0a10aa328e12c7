// Sets of numbers, stored as ascending differences. Values written with Batch::Merge are these, and
// RocksDB joins them with MergeIdLists.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "db/coding.h"

namespace symdb::db {

class IdListBuilder {
 public:
  // Ids come in ascending order; a repeat is dropped.
  void Add(uint64_t id) {
    if (id == last_ && !bytes_.empty()) return;
    PutVarint(bytes_, id - last_);
    last_ = id;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  uint64_t last_ = 0;
};

// Appends to `ids`. Returns false if the bytes are malformed.
inline bool DecodeIdList(std::string_view bytes, std::vector<uint64_t>& ids) {
  Decoder decoder(bytes);
  for (uint64_t id = 0; !decoder.done();) ids.push_back(id += decoder.Varint());
  return decoder.ok();
}

inline bool MergeIdLists(std::span<const std::string_view> lists, std::string& merged) {
  std::vector<uint64_t> ids;
  for (const std::string_view list : lists) {
    if (!DecodeIdList(list, ids)) return false;
  }
  if (!std::is_sorted(ids.begin(), ids.end())) std::sort(ids.begin(), ids.end());
  IdListBuilder builder;
  for (const uint64_t id : ids) builder.Add(id);
  merged = builder.bytes();
  return true;
}

}  // namespace symdb::db
