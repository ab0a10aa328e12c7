#include "db/name_table.h"

#include <algorithm>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {

NameTable::Slot NameTable::Intern(std::string_view name) {
  return slots_
      .lazy_emplace(name,
                    [&](const auto& construct) {
                      items_.push_back({arena_.Copy(name)});
                      construct(items_.back().name, static_cast<Slot>(items_.size() - 1));
                    })
      ->second;
}

StatusOr<std::vector<std::string_view>> NameTable::Resolve(Reader& reader, Meta& meta) {
  std::vector<std::pair<std::string_view, Slot>> unknown;
  for (; resolved_ < items_.size(); ++resolved_) {
    if (items_[resolved_].id == kUnknown) unknown.emplace_back(items_[resolved_].name, resolved_);
  }
  std::sort(unknown.begin(), unknown.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<std::string_view> added;
  Cursor rows = reader.store().NewCursor(/*one_name=*/true);
  for (const auto& [name, slot] : unknown) {
    std::optional<NameId> id;
    if (!complete_) {
      const std::string prefix = keys::Rows(name);
      rows.Seek(prefix);
      RETURN_IF_ERROR(rows.status());
      if (rows.Within(prefix)) id = Decoder(rows.value()).Varint();
    }
    if (!id) added.push_back(name);
    items_[slot].id = id ? *id : meta.next_name++;
  }
  meta.totals.names += added.size();
  return added;
}

Status WriteNameBlocks(Reader& reader, NameId first_id, std::span<const std::string_view> added,
                       std::span<const NameId> removed, Batch& batch) {
  std::map<uint64_t, std::vector<NameId>> blocks;  // With the ids that each loses.
  for (const NameId id : removed) blocks[id / kBlockNames].push_back(id);
  const NameId end = first_id + added.size();
  for (NameId id = first_id; id < end; id += kBlockNames - id % kBlockNames)
    blocks[id / kBlockNames];

  for (const auto& [number, lost] : blocks) {
    std::vector<std::string_view> names;
    for (NameId id = number * kBlockNames; id < end && names.size() < kBlockNames; ++id) {
      if (id >= first_id) {
        names.push_back(added[id - first_id]);
      } else {
        ASSIGN_OR_RETURN(names.emplace_back(), reader.ReadName(id));
      }
    }
    for (const NameId id : lost) names[id % kBlockNames] = {};
    if (std::all_of(names.begin(), names.end(),
                    [](std::string_view name) { return name.empty(); })) {
      batch.Delete(keys::NameBlock(number));
    } else {
      batch.Put(keys::NameBlock(number), NameBlock::Encode(names));
    }
  }
  return OkStatus();
}

}  // namespace symdb::db
