#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/arena.h"

namespace symdb::db {

// The changes of one commit, at most one for each key. Adding the keys of each kind in order saves
// sorting them.
class Batch {
 public:
  enum class Action : uint8_t { kPut, kMerge, kDelete };
  struct Change {
    std::string_view key;
    std::string_view value;
    Action action;
  };

  void Put(std::string_view key, std::string_view value) { Add(key, value, Action::kPut); }
  // The value is an id list, which joins the one that is there.
  void Merge(std::string_view key, std::string_view value) { Add(key, value, Action::kMerge); }
  void Delete(std::string_view key) { Add(key, "", Action::kDelete); }

  // Calls `visit` with each change in key order, until it returns false.
  template <class Visit>
  void ForEach(Visit visit) {
    const auto before = [](const Change& a, const Change& b) { return a.key < b.key; };
    for (std::vector<Change>& changes : by_kind_) {
      if (!std::is_sorted(changes.begin(), changes.end(), before)) {
        std::sort(changes.begin(), changes.end(), before);
      }
      if (!std::all_of(changes.begin(), changes.end(), visit)) return;
    }
  }

 private:
  void Add(std::string_view key, std::string_view value, Action action) {
    by_kind_[static_cast<uint8_t>(key.front())].push_back(
        {arena_.Copy(key), arena_.Copy(value), action});
  }

  Arena arena_;
  std::array<std::vector<Change>, 256> by_kind_;
};

}  // namespace symdb::db
