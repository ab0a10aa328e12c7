#include "db/row_changes.h"

#include <algorithm>
#include <bit>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {
namespace {

uint64_t FirstBlock(std::span<const NameId> ids) {
  return ids.empty() ? UINT64_MAX : ids[0] / kBlockNames;
}

uint32_t TakeBlock(std::span<const NameId>& ids, uint64_t block) {
  uint32_t bits = 0;
  for (; FirstBlock(ids) == block; ids = ids.subspan(1)) bits |= BitOf(ids[0]);
  return bits;
}

}  // namespace

Status RowChanges::Change(const FamilySide& family, std::span<const NameId> gained,
                          std::span<const NameId> lost) {
  std::string value;
  while (!gained.empty() || !lost.empty()) {
    const uint64_t block = std::min(FirstBlock(gained), FirstBlock(lost));
    const std::string key = keys::Row(block, family.side, family.package, family.family);
    uint32_t before = 0;
    if (family.is_stored) {
      ASSIGN_OR_RETURN(const bool found, store_.Get(key, value));
      if (found) before = Decoder(value).Varint();
    }
    const uint32_t after = (before | TakeBlock(gained, block)) & ~TakeBlock(lost, block);
    if (after == before) continue;
    gained_[block] |= after & ~before;
    if ((before & ~after) != 0) {
      shrunk_[block].lost |= before & ~after;
      shrunk_[block].rows[key] = after;
    }
    value.clear();
    PutVarint(value, after);
    after == 0 ? batch_.Delete(key) : batch_.Put(key, value);
  }
  return OkStatus();
}

StatusOr<std::vector<NameId>> RowChanges::UnusedNames() {
  std::vector<NameId> unused;
  Cursor stored = store_.NewCursor();
  for (const auto& [block, changes] : shrunk_) {
    uint32_t unseen = changes.lost & ~gained_[block];
    const std::string prefix = keys::Rows(block);
    for (stored.Seek(prefix); unseen != 0 && stored.Within(prefix); stored.Next()) {
      const auto changed = changes.rows.find(std::string(stored.key()));
      unseen &=
          ~(changed != changes.rows.end() ? changed->second : Decoder(stored.value()).Varint());
    }
    RETURN_IF_ERROR(stored.status());
    for (; unseen != 0; unseen &= unseen - 1)
      unused.push_back(block * kBlockNames + std::countr_zero(unseen));
  }
  return unused;
}

}  // namespace symdb::db
