#include "db/candidates.h"

#include <map>
#include <numeric>

#include "db/derived_keys.h"
#include "db/keys.h"
#include "db/named_rows.h"

namespace symdb::db {
namespace {

Status Malformed() { return IndexDamaged("a list of candidates is malformed"); }

// Narrows `blocks`, which are those of one segment, to the ones that have every trigram.
Status Intersect(const Store& store, std::span<const uint32_t> trigrams, uint64_t segment,
                 std::vector<uint64_t>& blocks) {
  std::vector<std::string> lists(trigrams.size());
  for (size_t i = 0; i < trigrams.size(); ++i) {
    ASSIGN_OR_RETURN(const bool found, store.Get(keys::Postings(trigrams[i], segment), lists[i]));
    if (!found) return OkStatus();
  }
  std::ranges::sort(lists, {}, &std::string::size);
  if (!DecodeIdList(lists.front(), blocks)) return Malformed();
  std::vector<uint64_t> other;
  for (size_t i = 1; i < lists.size() && !blocks.empty(); ++i) {
    other.clear();
    if (!DecodeIdList(lists[i], other)) return Malformed();
    std::erase_if(blocks,
                  [&](uint64_t block) { return !std::ranges::binary_search(other, block); });
  }
  return OkStatus();
}

// The blocks that have every junction of `text`. Nothing if it has none.
StatusOr<std::optional<std::vector<uint64_t>>> ByJunctions(const Store& store,
                                                           std::string_view text, size_t few) {
  std::optional<std::vector<uint64_t>> blocks;
  std::string list;
  for (const uint32_t junction : JunctionsOf(text)) {
    if (blocks && blocks->size() <= few) break;
    ASSIGN_OR_RETURN(const bool found, store.Get(keys::Junction(junction), list));
    std::vector<uint64_t> own;
    if (found && !DecodeIdList(list, own)) return Malformed();
    if (blocks)
      std::erase_if(own,
                    [&](uint64_t block) { return !std::ranges::binary_search(*blocks, block); });
    blocks = std::move(own);
  }
  return blocks;
}

ScopeNames MakeKin(std::string_view key, std::span<const uint64_t> tagged_ids) {
  ScopeNames nearby{keys::UnpackRelativeKey(keys::LastNumber(key, 8))};
  nearby.names.reserve(tagged_ids.size());
  for (const uint64_t id : tagged_ids) nearby.names.push_back({id >> 8, static_cast<uint8_t>(id)});
  return nearby;
}

StatusOr<std::vector<ScopeNames>> ScanForKin(Reader& reader, std::string_view prefix,
                                             size_t most_scopes) {
  std::map<std::string, std::vector<uint64_t>> lists;
  RETURN_IF_ERROR(reader.ForEachName([&](NameId id, std::string_view name) {
    const RelativeKey own = RelativeKeyOf(name);
    const std::string key = keys::Relatives(keys::PackRelativeKey(own));
    if (key.starts_with(prefix)) lists[key].push_back(id << 8 | own.tag);
    return OkStatus();
  }));
  std::vector<ScopeNames> found;
  for (const auto& [key, ids] : lists) {
    if (found.size() < most_scopes) found.push_back(MakeKin(key, ids));
  }
  return found;
}

StatusOr<std::vector<uint64_t>> BlocksInLayer(Reader& reader, std::string_view text) {
  constexpr size_t kEnoughTrigrams = 24;
  const uint64_t block_count = (reader.generation().meta.next_name + kBlockNames - 1) / kBlockNames;
  std::vector<uint32_t> trigrams = TrigramsOf(text);
  std::vector<uint64_t> blocks;
  if (trigrams.empty() || !HasDerivedKeys(reader)) {
    blocks.resize(block_count);
    std::iota(blocks.begin(), blocks.end(), 0);
    return blocks;
  }
  if (trigrams.size() > kEnoughTrigrams) {
    for (size_t i = 0; i < kEnoughTrigrams; ++i)
      trigrams[i] = trigrams[i * trigrams.size() / kEnoughTrigrams];
    trigrams.resize(kEnoughTrigrams);
  }
  // Reading a few blocks costs less than the lists that might rule them out.
  constexpr size_t kFewBlocks = 24;
  ASSIGN_OR_RETURN(const auto joined, ByJunctions(reader.store(), text, kFewBlocks));
  for (uint64_t first = 0; first < block_count; first += keys::kSegmentBlocks) {
    std::span<const uint64_t> known;
    if (joined)
      known = {std::ranges::lower_bound(*joined, first),
               std::ranges::lower_bound(*joined, first + keys::kSegmentBlocks)};
    if (joined && known.size() <= kFewBlocks) {
      blocks.insert(blocks.end(), known.begin(), known.end());
      continue;
    }
    std::vector<uint64_t> within;
    RETURN_IF_ERROR(Intersect(reader.store(), trigrams, first / keys::kSegmentBlocks, within));
    for (const uint64_t block : within) {
      if (!joined || std::ranges::binary_search(known, first + block))
        blocks.push_back(first + block);
    }
  }
  return blocks;
}

StatusOr<std::vector<ScopeNames>> NearbyScopesInLayer(Reader& reader, const RelativeKey& key,
                                                      Nearness nearness, size_t most_scopes) {
  std::string prefix = keys::Relatives(keys::PackRelativeKey(key));
  prefix.resize(prefix.size() - 2 * static_cast<size_t>(nearness));
  if (!HasDerivedKeys(reader)) return ScanForKin(reader, prefix, most_scopes);
  std::vector<ScopeNames> found;
  Cursor cursor = reader.store().NewCursor();
  for (cursor.Seek(prefix); cursor.Within(prefix) && found.size() < most_scopes; cursor.Next()) {
    std::vector<uint64_t> ids;
    if (!DecodeIdList(cursor.value(), ids)) return Malformed();
    found.push_back(MakeKin(cursor.key(), ids));
  }
  RETURN_IF_ERROR(cursor.status());
  return found;
}

StatusOr<std::optional<PackageKey>> NextLibraryPackageInLayer(Reader& reader, Side side,
                                                              std::string_view library_key,
                                                              std::string_view from) {
  if (!HasDerivedKeys(reader)) return reader.NextPackage(from);
  const std::string prefix = keys::Libraries(side, library_key);
  Cursor cursor = reader.store().NewCursor();
  cursor.Seek(Cat(prefix, from));
  RETURN_IF_ERROR(cursor.status());
  if (!cursor.Within(prefix)) return std::optional<PackageKey>();
  return std::optional(PackageKey(cursor.key().substr(prefix.size())));
}

}  // namespace

bool HasDerivedKeys(const Reader& reader) {
  return reader.generation().meta.derived_version == DerivedVersion();
}

StatusOr<std::vector<uint64_t>> BlocksThatMayHold(JointReader& reader, std::string_view text) {
  std::vector<uint64_t> all;
  for (size_t layer = 0; layer < reader.readers().size(); ++layer) {
    ASSIGN_OR_RETURN(const auto blocks, BlocksInLayer(reader.readers()[layer], text));
    for (const uint64_t block : blocks) all.push_back(JointReader::JointBlock(layer, block));
  }
  return all;
}

StatusOr<std::vector<ScopeNames>> FindNearbyScopes(JointReader& reader, const RelativeKey& key,
                                                   Nearness nearness, size_t most_scopes) {
  std::map<uint64_t, ScopeNames> by_key;
  for (size_t layer = 0; layer < reader.readers().size(); ++layer) {
    ASSIGN_OR_RETURN(const std::vector<ScopeNames> scopes,
                     NearbyScopesInLayer(reader.readers()[layer], key, nearness, most_scopes));
    for (const ScopeNames& scope : scopes) {
      ScopeNames& joint = by_key[keys::PackRelativeKey(scope.key)];
      joint.key = scope.key;
      for (const auto& [id, tag] : scope.names)
        joint.names.push_back({JointReader::JointName(layer, id), tag});
    }
  }
  std::vector<ScopeNames> found;
  for (auto& [packed, scope] : by_key) {
    if (found.size() < most_scopes) found.push_back(std::move(scope));
  }
  return found;
}

Status ExpectNameAndRelatives(JointReader& reader, std::string_view name) {
  for (const Reader& layer : reader.readers()) {
    if (!layer.store().is_remote()) continue;
    const bool has_ranges = layer.generation().meta.has_name_ranges;
    const std::string prefixes[] = {has_ranges ? keys::FirstRangeAfter(name) : NamedRows(name),
                                    keys::Relatives(keys::PackRelativeKey(RelativeKeyOf(name)))};
    RETURN_IF_ERROR(layer.store().Expect(prefixes, Store::Extent::kStart));
    RETURN_IF_ERROR(layer.ExpectRows({{std::string(name)}}, Side::kExport, ""));
  }
  return OkStatus();
}

StatusOr<std::optional<PackageKey>> NextLibraryPackage(JointReader& reader, Side side,
                                                       std::string_view library_key,
                                                       std::string_view from) {
  std::optional<PackageKey> first;
  for (Reader& layer : reader.readers()) {
    ASSIGN_OR_RETURN(std::optional<PackageKey> next,
                     NextLibraryPackageInLayer(layer, side, library_key, from));
    if (next && (!first || *next < *first)) first = std::move(next);
  }
  return first;
}

}  // namespace symdb::db
