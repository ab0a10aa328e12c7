// Names by id: each block holds the names of consecutive ids. A commit numbers its new names in
// sorted order, so neighbours share long prefixes. A removed name is left empty.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace symdb::db {

inline constexpr uint64_t kBlockNames = 32;

// Its place among the names of its block.
inline uint32_t BitOf(uint64_t name_id) { return uint32_t{1} << name_id % kBlockNames; }

class NameBlock {
 public:
  static std::string Encode(std::span<const std::string_view> names);

  // Replaces the content, and reuses the memory.
  Status Decode(std::string_view bytes);

  size_t size() const { return ends_.size(); }
  // Empty past the end.
  std::string_view operator[](size_t i) const {
    if (i >= size()) return {};
    const size_t begin = i == 0 ? 0 : ends_[i - 1];
    return std::string_view(text_).substr(begin, ends_[i] - begin);
  }

 private:
  std::string text_;
  std::vector<size_t> ends_;
};

}  // namespace symdb::db
