#include "db/row_changes.h"

#include <algorithm>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {

// Compares each name's text as seldom as it can: once the names are ranked, the rest is numbers.
void RowChanges::SortByKey(const NameTable& names) {
  std::vector<uint32_t> rank(names.size(), 0);
  for (const Change& change : changes_) rank[change.name] = 1;
  std::vector<NameTable::Slot> used;
  for (NameTable::Slot slot = 0; slot < rank.size(); ++slot) {
    if (rank[slot] != 0) used.push_back(slot);
  }
  // The new names were numbered in sorted order.
  const auto by_text = [&](auto a, auto b) { return names.name(a) < names.name(b); };
  const auto older = std::partition(
      used.begin(), used.end(), [&](auto slot) { return names.id(slot) >= names.first_new_id(); });
  std::sort(used.begin(), older, [&](auto a, auto b) { return names.id(a) < names.id(b); });
  std::sort(older, used.end(), by_text);
  std::vector<NameTable::Slot> merged(used.size());
  std::merge(used.begin(), older, older, used.end(), merged.begin(), by_text);
  for (uint32_t i = 0; i < used.size(); ++i) rank[merged[i]] = i;
  const auto order = [&rank](const Change& change) {
    return uint64_t{rank[change.name]} << 32 | static_cast<uint64_t>(change.side) << 31 |
           change.family;
  };
  std::sort(changes_.begin(), changes_.end(),
            [&](const Change& a, const Change& b) { return order(a) < order(b); });
}

StatusOr<std::vector<NameId>> RowChanges::Write(const NameTable& names, const Store& store,
                                                Batch& batch) {
  SortByKey(names);
  std::vector<NameId> unused;
  Cursor stored = store.NewCursor();
  std::string key;
  for (auto change = changes_.begin(); change != changes_.end();) {
    const NameTable::Slot slot = change->name;
    std::string id;
    PutVarint(id, names.id(slot));
    bool gained = false;
    size_t lost = 0;
    for (; change != changes_.end() && change->name == slot; ++change) {
      const FamilyRef& family = families_[change->family];
      key.clear();
      keys::AppendRow(key, names.name(slot), change->side, family.package, family.number);
      if (change->gained) {
        batch.Put(key, id);
        gained = true;
      } else {
        batch.Delete(key);
        ++lost;
      }
    }
    if (gained) continue;
    const std::string prefix = keys::Rows(names.name(slot));
    for (stored.Seek(prefix); lost > 0 && stored.Within(prefix); --lost) stored.Next();
    RETURN_IF_ERROR(stored.status());
    if (!stored.Within(prefix)) unused.push_back(names.id(slot));
  }
  return unused;
}

}  // namespace symdb::db
