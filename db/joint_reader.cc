#include "db/joint_reader.h"

#include <algorithm>
#include <set>

#include "db/coding.h"
#include "db/keys.h"

namespace symdb::db {
namespace {

// No stored id is as large, since a key has 4 bytes for a block's number.
constexpr uint64_t kBlocksInLayer = uint64_t{1} << 32;
constexpr uint64_t kNamesInLayer = kBlocksInLayer * kBlockNames;
constexpr size_t kMostCachedRecords = 200'000;

}  // namespace

JointReader::JointReader(const Layers& layers) {
  readers_.reserve(layers.size());
  for (const Generation& layer : layers) {
    readers_.emplace_back(layer);
    walks_.emplace_back(*layer.store);
  }
}

Layers JointReader::layers() const {
  Layers layers;
  for (const Reader& reader : readers_) layers.push_back(reader.generation());
  return layers;
}

bool JointReader::is_remote() const {
  return std::ranges::any_of(readers_, [](const Reader& one) { return one.store().is_remote(); });
}

// The remainders keep a damaged index's numbers within its own layer.
uint64_t JointReader::JointBlock(size_t layer, uint64_t block) {
  return layer * kBlocksInLayer + block % kBlocksInLayer;
}
NameId JointReader::JointName(size_t layer, NameId id) {
  return layer * kNamesInLayer + id % kNamesInLayer;
}

void JointReader::SetDeadline(std::optional<std::chrono::steady_clock::time_point> deadline) {
  for (Reader& reader : readers_) reader.SetDeadline(deadline);
}

StatusOr<const JointPackage*> JointReader::Package(std::string_view key) {
  const PackageKey owned(key);
  if (const auto known = packages_.find(owned); known != packages_.end())
    return known->second.get();
  ASSIGN_OR_RETURN(JointPackage package, JointPackage::Read(readers_, key));
  if (cached_records_ > kMostCachedRecords) {
    packages_.clear();
    cached_records_ = 0;
  }
  cached_records_ += 1 + package.directory().artifact_count + package.directory().families.size();
  return (packages_[owned] = std::make_unique<JointPackage>(std::move(package))).get();
}

StatusOr<std::optional<ArtifactRef>> JointReader::FindArtifact(std::string_view sha256) {
  if (is_single()) return readers_[0].FindArtifact(sha256);
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    ASSIGN_OR_RETURN(std::optional<ArtifactRef> ref, readers_[layer].FindArtifact(sha256));
    if (!ref) continue;
    ref->number = JointNumber(ref->number, layer, readers_.size());
    ASSIGN_OR_RETURN(const JointPackage* package, Package(ref->package));
    if (!package->IsHidden(ref->number)) return ref;
  }
  return std::nullopt;
}

StatusOr<Directory> JointReader::ReadDirectory(std::string_view package) {
  if (is_single()) return readers_[0].ReadDirectory(package);
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(package));
  return joint->directory();
}

StatusOr<std::vector<NumberedInfo>> JointReader::ReadInfos(std::string_view package) {
  if (is_single()) return readers_[0].ReadInfos(package);
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(package));
  std::vector<NumberedInfo> all;
  for (const uint32_t layer : joint->layers()) {
    ASSIGN_OR_RETURN(std::vector<NumberedInfo> infos, readers_[layer].ReadInfos(package));
    for (auto& [stored_number, info] : infos) {
      const uint32_t number = JointNumber(stored_number, layer, readers_.size());
      if (!joint->IsHidden(number)) all.emplace_back(number, std::move(info));
    }
  }
  return all;
}

StatusOr<std::optional<Roster>> JointReader::FindRoster(std::string_view package) {
  if (is_single()) return readers_[0].FindRoster(package);
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(package));
  if (joint->layers().size() != 1) return joint->roster();
  const uint32_t layer = joint->layers()[0];
  ASSIGN_OR_RETURN(std::optional<Roster> roster, readers_[layer].FindRoster(package));
  if (!roster) return roster;
  for (uint32_t& number : roster->numbers) number = JointNumber(number, layer, readers_.size());
  return roster;
}

StatusOr<ArtifactInfo> JointReader::ReadInfo(const ArtifactRef& ref) const {
  const auto count = static_cast<uint32_t>(readers_.size());
  return readers_[ref.number % count].ReadInfo({ref.package, ref.number / count});
}

StatusOr<ArtifactContents> JointReader::ReadContents(const ArtifactRef& ref) const {
  const auto count = static_cast<uint32_t>(readers_.size());
  return readers_[ref.number % count].ReadContents({ref.package, ref.number / count});
}

StatusOr<JointReader::LocatedBand> JointReader::Locate(const BandRef& band) {
  if (is_single()) return LocatedBand{0, band};
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(band.package));
  ASSIGN_OR_RETURN(const JointPackage::StoredBand stored, joint->Locate(band.family, band.band));
  return LocatedBand{
      stored.layer,
      {.package = band.package, .family = stored.family, .band = stored.band, .side = band.side}};
}

StatusOr<Band> JointReader::ReadBand(std::string_view package, uint32_t family, uint32_t band) {
  if (is_single()) return readers_[0].ReadBand(package, family, band);
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(package));
  ASSIGN_OR_RETURN(const JointPackage::StoredBand stored, joint->Locate(family, band));
  ASSIGN_OR_RETURN(Band record,
                   readers_[stored.layer].ReadBand(package, stored.family, stored.band));
  for (TableSlot& table : record.tables) {
    for (Placement& placement : table.placements)
      placement.artifact = JointNumber(placement.artifact, stored.layer, readers_.size());
    std::erase_if(table.placements,
                  [joint](const Placement& one) { return joint->IsHidden(one.artifact); });
  }
  return record;
}

StatusOr<std::optional<PackageKey>> JointReader::NextPackage(std::string_view from) {
  std::optional<PackageKey> first;
  for (Reader& reader : readers_) {
    ASSIGN_OR_RETURN(std::optional<PackageKey> next, reader.NextPackage(from));
    if (next && (!first || *next < *first)) first = std::move(next);
  }
  return first;
}

// Joins the rows of the first package that any walk stands on. Leaves no family at the end.
Status JointReader::TakeRows(PackageRows& rows) {
  rows.families.clear();
  const PackageRows* first = nullptr;
  for (const RowWalk& walk : walks_) {
    if (walk.current() != nullptr && (first == nullptr || walk.current()->package < first->package))
      first = walk.current();
  }
  if (first == nullptr) return OkStatus();
  rows.package = first->package;
  ASSIGN_OR_RETURN(const JointPackage* joint, Package(rows.package));
  for (uint32_t layer = 0; layer < walks_.size(); ++layer) {
    const PackageRows* stored = walks_[layer].current();
    if (stored == nullptr || stored->package != rows.package) continue;
    rows.name = JointName(layer, stored->name);
    for (const uint32_t family : stored->families) {
      ASSIGN_OR_RETURN(rows.families.emplace_back(), joint->FamilyOf(layer, family));
    }
    RETURN_IF_ERROR(walks_[layer].Next());
  }
  std::ranges::sort(rows.families);
  rows.families.erase(std::ranges::unique(rows.families).begin(), rows.families.end());
  return OkStatus();
}

Status JointReader::ForEachRow(std::string_view name, Side side, std::string_view first_package,
                               const RowVisitor& visit) {
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    ASSIGN_OR_RETURN(std::optional<RowWalk::Rows> rows, readers_[layer].RowsOf(name, side));
    RETURN_IF_ERROR(walks_[layer].Start(std::move(rows), first_package));
  }
  if (is_single()) {
    while (walks_[0].current() != nullptr) {
      ASSIGN_OR_RETURN(const bool more, visit(*walks_[0].current()));
      if (!more) break;
      RETURN_IF_ERROR(walks_[0].Next());
    }
    return OkStatus();
  }
  PackageRows rows;
  for (bool more = true; more;) {
    RETURN_IF_ERROR(TakeRows(rows));
    if (rows.families.empty()) break;
    ASSIGN_OR_RETURN(more, visit(rows));
  }
  return OkStatus();
}

Status JointReader::ExpectOccurrences(std::span<const std::string> names, Side side,
                                      std::string_view first_package,
                                      const std::function<bool(std::string_view)>& wanted) {
  constexpr size_t kMostPassed = 2048;
  std::vector<std::string> packages;  // Of every layer, since each is asked for its part of them.
  std::vector<std::vector<std::string>> entries(readers_.size());
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    Reader& reader = readers_[layer];
    RETURN_IF_ERROR(reader.ExpectRows(names, side, first_package));
    RowWalk walk(reader.store());
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(std::optional<RowWalk::Rows> start, reader.RowsOf(name, side));
      RETURN_IF_ERROR(walk.Start(std::move(start), first_package));
      size_t taken = 0;
      for (size_t passed = 0;
           walk.current() != nullptr && passed < kMostPassed && taken < kExpectedPackages;
           ++passed) {
        if (const PackageRows& rows = *walk.current(); wanted(rows.package)) {
          ++taken;
          packages.push_back(keys::Package(rows.package));
          for (const uint32_t family : rows.families) {
            entries[layer].push_back(keys::Entries(rows.package, family, 0, side) +
                                     keys::Number(rows.name / kChunkIds));
          }
        }
        RETURN_IF_ERROR(walk.Next());
      }
    }
  }
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    entries[layer].insert(entries[layer].end(), packages.begin(), packages.end());
    RETURN_IF_ERROR(readers_[layer].store().Expect(entries[layer], Store::Extent::kAll));
  }
  return OkStatus();
}

Status JointReader::ExpectNameBlocks(std::span<const uint64_t> numbers) const {
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    if (!readers_[layer].store().is_remote()) continue;
    std::vector<std::string> blocks;
    for (const uint64_t number : numbers) {
      if (number / kBlocksInLayer == layer)
        blocks.push_back(keys::NameBlock(number % kBlocksInLayer));
    }
    RETURN_IF_ERROR(readers_[layer].store().Expect(blocks, Store::Extent::kStart));
  }
  return OkStatus();
}

StatusOr<std::optional<NameId>> JointReader::FindName(std::string_view name) {
  for (size_t layer = 0; layer < readers_.size(); ++layer) {
    ASSIGN_OR_RETURN(const std::optional<NameId> id, readers_[layer].FindName(name));
    if (id) return JointName(layer, *id);
  }
  return std::nullopt;
}

StatusOr<const NameBlock*> JointReader::ReadNameBlock(uint64_t number) {
  if (number / kBlocksInLayer >= readers_.size()) return IndexDamaged("a name's id is too large");
  return readers_[number / kBlocksInLayer].ReadNameBlock(number % kBlocksInLayer);
}

StatusOr<std::string_view> JointReader::ReadName(NameId id) {
  ASSIGN_OR_RETURN(const NameBlock* block, ReadNameBlock(id / kBlockNames));
  return (*block)[id % kBlockNames];
}

StatusOr<std::vector<std::string>> JointReader::NamesStartingWith(std::string_view prefix,
                                                                  size_t most) {
  std::set<std::string> found;
  for (Reader& reader : readers_) {
    size_t count = 0;
    RETURN_IF_ERROR(reader.ForEachNameFrom(prefix, [&](NumberedName name) {
      if (!name.text.starts_with(prefix)) return false;
      found.emplace(name.text);
      return ++count < most;
    }));
  }
  std::vector<std::string> names(found.begin(), found.end());
  names.resize(std::min(names.size(), most));
  return names;
}

StatusOr<std::optional<NameId>> JointReader::IdInLayer(NameId name, size_t layer) {
  if (name / kNamesInLayer == layer) return name % kNamesInLayer;
  if (const auto known = ids_in_layers_.find({name, layer}); known != ids_in_layers_.end())
    return known->second;
  ASSIGN_OR_RETURN(const std::string_view text, ReadName(name));
  ASSIGN_OR_RETURN(const std::optional<NameId> id, readers_[layer].FindName(text));
  if (ids_in_layers_.size() > kMostCachedRecords) ids_in_layers_.clear();
  return ids_in_layers_[{name, layer}] = id;
}

Status JointReader::ReadEntries(const BandRef& band, NameId name, Arena& arena,
                                std::vector<Entry>& entries) {
  ASSIGN_OR_RETURN(const LocatedBand located, Locate(band));
  ASSIGN_OR_RETURN(const std::optional<NameId> id, IdInLayer(name, located.layer));
  if (!id) return OkStatus();
  const size_t first = entries.size();
  RETURN_IF_ERROR(readers_[located.layer].ReadEntries(located.ref, *id, arena, entries));
  for (Entry& entry : std::span(entries).subspan(first)) entry.name = name;
  return OkStatus();
}

Status JointReader::ReadEntries(const BandRef& band, Arena& arena, std::vector<Entry>& entries) {
  ASSIGN_OR_RETURN(const LocatedBand located, Locate(band));
  const size_t first = entries.size();
  RETURN_IF_ERROR(readers_[located.layer].ReadEntries(located.ref, arena, entries));
  for (Entry& entry : std::span(entries).subspan(first))
    entry.name = JointName(located.layer, entry.name);
  return OkStatus();
}

}  // namespace symdb::db
