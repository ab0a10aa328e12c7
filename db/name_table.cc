#include "db/name_table.h"

#include <algorithm>

#include <atomic>
#include <future>
#include <thread>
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

// In a large index this is half of a small commit's work, so the cores share it.
Status NameTable::FindStored(const Store& store,
                             std::span<const std::pair<std::string_view, Slot>> names) {
  constexpr size_t kShare = 256;
  std::atomic<size_t> next = 0;
  const auto work = [&]() -> Status {
    NameFinder finder(store);
    for (size_t begin = next.fetch_add(kShare); begin < names.size();
         begin = next.fetch_add(kShare)) {
      for (const auto& [name, slot] :
           names.subspan(begin, std::min(kShare, names.size() - begin))) {
        ASSIGN_OR_RETURN(const std::optional<NameId> id, finder.Find(name));
        if (id) items_[slot].id = *id;
      }
    }
    return OkStatus();
  };
  std::vector<std::future<Status>> helpers;
  while (helpers.size() + 1 <
         std::min<size_t>(std::thread::hardware_concurrency(), names.size() / kShare))
    helpers.push_back(std::async(std::launch::async, work));
  Status status = work();
  for (std::future<Status>& helper : helpers) status.Update(helper.get());
  return status;
}

StatusOr<std::vector<std::string_view>> NameTable::Resolve(Reader& reader, Meta& meta) {
  std::vector<std::pair<std::string_view, Slot>> unknown;
  for (; resolved_ < items_.size(); ++resolved_) {
    if (items_[resolved_].id == kUnknown) unknown.emplace_back(items_[resolved_].name, resolved_);
  }
  std::sort(unknown.begin(), unknown.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  if (!complete_) RETURN_IF_ERROR(FindStored(reader.store(), unknown));
  std::vector<std::string_view> added;
  for (const auto& [name, slot] : unknown) {
    if (items_[slot].id != kUnknown) continue;
    added.push_back(name);
    items_[slot].id = meta.next_name++;
  }
  meta.totals.names += added.size();
  return added;
}

Status WriteNames(Reader& reader, NameId first_id, std::span<const std::string_view> added,
                  std::span<const NameId> removed, Batch& batch) {
  std::vector<std::string> removed_names;
  for (const NameId id : removed) {
    ASSIGN_OR_RETURN(removed_names.emplace_back(), reader.ReadName(id));
  }
  std::ranges::sort(removed_names);
  RETURN_IF_ERROR(WriteNameRanges(reader.store(), first_id, added, removed_names, batch));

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
