#include "db/family_edit.h"

#include <algorithm>
#include <bit>

#include "db/keys.h"

namespace symdb::db {
namespace {

uint64_t TablesInUse(const Band& band) {
  uint64_t tables = 0;
  for (size_t i = 0; i < band.tables.size(); ++i) {
    if (!band.tables[i].placements.empty()) tables |= uint64_t{1} << i;
  }
  return tables;
}

bool EntryBefore(const Entry& a, const Entry& b) {
  return a.name != b.name ? a.name < b.name : a.attributes < b.attributes;
}

// Joins sorted entries that differ only in their tables, and keeps only the tables in `in_use`.
std::vector<Entry> Combine(const std::vector<Entry>& stored, const std::vector<Entry>& added,
                           uint64_t in_use) {
  std::vector<Entry> all;
  all.reserve(stored.size() + added.size());
  std::merge(stored.begin(), stored.end(), added.begin(), added.end(), std::back_inserter(all),
             EntryBefore);
  size_t count = 0;
  for (Entry entry : all) {
    entry.tables &= in_use;
    if (count > 0 && !EntryBefore(all[count - 1], entry)) {
      all[count - 1].tables |= entry.tables;
    } else if (entry.tables != 0) {
      all[count++] = entry;
    }
  }
  all.resize(count);
  return all;
}

std::vector<NameId> NamesOf(const std::vector<Entry>& entries) {
  std::vector<NameId> names;
  for (const Entry& entry : entries) {
    if (names.empty() || names.back() != entry.name) names.push_back(entry.name);
  }
  return names;
}

std::span<const Entry> TakeChunk(std::span<const Entry>& entries, uint64_t chunk) {
  size_t count = 0;
  while (count < entries.size() && entries[count].name / kChunkIds == chunk) ++count;
  return std::exchange(entries, entries.subspan(count)).first(count);
}

void WriteChangedChunks(const std::string& prefix, std::span<const Entry> before,
                        std::span<const Entry> after, Batch& batch) {
  while (!before.empty() || !after.empty()) {
    const auto first = [](auto entries) { return entries.empty() ? UINT64_MAX : entries[0].name; };
    const uint64_t chunk = std::min(first(before), first(after)) / kChunkIds;
    const std::span<const Entry> old_entries = TakeChunk(before, chunk);
    const std::span<const Entry> new_entries = TakeChunk(after, chunk);
    if (new_entries.empty()) {
      batch.Delete(prefix + keys::Number(chunk));
    } else if (!std::ranges::equal(old_entries, new_entries)) {
      batch.Put(prefix + keys::Number(chunk), EncodeChunk(new_entries));
    }
  }
}

}  // namespace

StatusOr<FamilyEdit> FamilyEdit::Load(Reader& reader, std::string_view package, uint32_t number,
                                      const Family& family) {
  FamilyEdit edit;
  edit.package_ = package;
  edit.number_ = number;
  for (uint32_t i = 0; i < family.band_count(); ++i) {
    BandEdit& band = edit.bands_.emplace_back();
    ASSIGN_OR_RETURN(band.band, reader.ReadBand(package, number, i));
    band.stored_tables = TablesInUse(band.band);
  }
  return edit;
}

Status FamilyEdit::Preload(Reader& reader, NameTable& names) const {
  if (bands_.empty()) return OkStatus();
  for (const Side side : kSides) {
    Arena arena;
    std::vector<Entry> entries;
    const BandRef newest{package_, number_, static_cast<uint32_t>(bands_.size() - 1), side};
    RETURN_IF_ERROR(reader.ReadEntries(newest, arena, entries));
    for (const NameId id : NamesOf(entries)) {
      ASSIGN_OR_RETURN(const std::string_view name, reader.ReadName(id));
      names.Adopt(name, id);
    }
  }
  return OkStatus();
}

uint32_t FamilyEdit::AttributesPosition(const SymbolAttributes& attributes) {
  const auto known = attribute_positions_.find(attributes);
  if (known != attribute_positions_.end()) return known->second;
  attributes_.push_back(
      {attributes.traits, arena_.Copy(attributes.version), arena_.Copy(attributes.origin)});
  return attribute_positions_[attributes_.back()] = static_cast<uint32_t>(attributes_.size() - 1);
}

size_t FamilyEdit::Add(const Binary& binary, uint32_t artifact, NameTable& names, Family& family) {
  const Placement placement{artifact, binary.kind, binary.path};
  for (BandEdit& edit : bands_) {
    for (TableSlot& table : edit.band.tables) {
      if (table.hash != binary.table_hash) continue;
      table.placements.push_back(placement);
      edit.changed = true;
      return 0;
    }
  }
  if (family.table_count % kBandTables == 0) bands_.emplace_back();
  const uint64_t bit = uint64_t{1} << family.table_count++ % kBandTables;
  BandEdit& edit = bands_.back();
  edit.band.tables.push_back({binary.table_hash, {placement}});
  edit.changed = true;
  size_t count = 0;
  for (const Side side : kSides) {
    NewEntries& added = edit.added[static_cast<size_t>(side)];
    const size_t before = added.size();
    added.reserve(binary.count(side));
    for (const Symbol& symbol : binary.table->symbols(side)) {
      added[uint64_t{names.Intern(symbol.name)} << 32 | AttributesPosition(symbol.attributes)] |=
          bit;
    }
    count += added.size() - before;
  }
  return count;
}

void FamilyEdit::RemoveArtifact(uint32_t artifact) {
  for (BandEdit& edit : bands_) {
    for (TableSlot& table : edit.band.tables) {
      const auto placed_here = [artifact](const Placement& p) { return p.artifact == artifact; };
      if (std::erase_if(table.placements, placed_here) > 0) edit.changed = true;
    }
  }
}

Status FamilyEdit::WriteEntries(Reader& reader, const BandRef& ref, const NameTable& names,
                                NameChanges& changes, Batch& batch) const {
  const BandEdit& edit = bands_[ref.band];
  Arena arena;
  std::vector<Entry> stored;
  if (edit.stored_tables != 0) RETURN_IF_ERROR(reader.ReadEntries(ref, arena, stored));
  const std::vector<NameId> stored_names = NamesOf(stored);

  std::vector<Entry> added;
  for (const auto& [key, tables] : edit.added[static_cast<size_t>(ref.side)]) {
    const auto slot = static_cast<NameTable::Slot>(key >> 32);
    added.push_back({names.id(slot), attributes_[static_cast<uint32_t>(key)], tables});
  }
  std::sort(added.begin(), added.end(), EntryBefore);
  const std::vector<Entry> result = Combine(stored, added, TablesInUse(edit.band));
  WriteChangedChunks(keys::Entries(package_, number_, ref.band, ref.side), stored, result, batch);

  const std::vector<NameId> result_names = NamesOf(result);
  std::ranges::set_difference(stored_names, result_names, std::back_inserter(changes.lost));
  std::ranges::set_difference(result_names, stored_names, std::back_inserter(changes.gained));
  changes.kept.insert(changes.kept.end(), result_names.begin(), result_names.end());
  return OkStatus();
}

Status FamilyEdit::WriteSide(Reader& reader, Side side, const NameTable& names, RowChanges& rows,
                             Batch& batch) const {
  NameChanges changes;
  std::vector<BandRef> untouched;
  for (uint32_t band = 0; band < bands_.size(); ++band) {
    const BandRef ref{package_, number_, band, side};
    if (TablesInUse(bands_[band].band) == bands_[band].stored_tables) {
      untouched.push_back(ref);
    } else {
      RETURN_IF_ERROR(WriteEntries(reader, ref, names, changes, batch));
    }
  }
  if (!changes.lost.empty()) {
    // The family loses a name only when no band has it.
    for (const BandRef& ref : untouched) {
      Arena arena;
      std::vector<Entry> entries;
      RETURN_IF_ERROR(reader.ReadEntries(ref, arena, entries));
      std::ranges::copy(NamesOf(entries), std::back_inserter(changes.kept));
    }
    std::ranges::sort(changes.kept);
    std::erase_if(changes.lost,
                  [&](NameId id) { return std::ranges::binary_search(changes.kept, id); });
  }
  std::ranges::sort(changes.gained);
  std::ranges::sort(changes.lost);
  const bool is_stored =
      std::ranges::any_of(bands_, [](const BandEdit& edit) { return edit.stored_tables != 0; });
  return rows.Change({.package = package_, .family = number_, .side = side, .is_stored = is_stored},
                     changes.gained, changes.lost);
}

Status FamilyEdit::Write(Reader& reader, const NameTable& names, bool erase, Totals& totals,
                         RowChanges& rows, Batch& batch) {
  for (const Side side : kSides) RETURN_IF_ERROR(WriteSide(reader, side, names, rows, batch));
  for (uint32_t i = 0; i < bands_.size(); ++i) {
    BandEdit& edit = bands_[i];
    totals.tables += std::popcount(TablesInUse(edit.band));
    totals.tables -= std::popcount(edit.stored_tables);
    for (TableSlot& table : edit.band.tables) {
      if (table.placements.empty()) table.hash = {};
    }
    if (erase) {
      batch.Delete(keys::Band(package_, number_, i));
    } else if (edit.changed) {
      batch.Put(keys::Band(package_, number_, i), Encode(edit.band));
    }
  }
  return OkStatus();
}

}  // namespace symdb::db
