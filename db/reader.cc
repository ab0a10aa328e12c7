#include "db/reader.h"

#include <algorithm>
#include "db/coding.h"
#include "db/keys.h"
#include "db/named_rows.h"

namespace symdb::db {
namespace {

constexpr size_t kCachedChunks = 256;

std::string EntriesPrefix(const BandRef& band) {
  return keys::Entries(band.package, band.family, band.band, band.side);
}

// Gives names by ascending ids. A step to the next block costs far less than a search for it.
class NameWalk {
 public:
  explicit NameWalk(const Store& store) : cursor_(store.NewCursor()) {}

  StatusOr<std::string_view> NameOf(NameId id) {
    const uint64_t number = id / kBlockNames;
    if (number_ != number) {
      const std::string key = keys::NameBlock(number);
      if (number_ && *number_ + 1 == number) {
        cursor_.Next();
      } else {
        cursor_.Seek(key);
      }
      RETURN_IF_ERROR(cursor_.status());
      if (!cursor_.Within(key)) return IndexDamaged("a symbol has no name");
      RETURN_IF_ERROR(block_.Decode(cursor_.value()));
      number_ = number;
    }
    return block_[id % kBlockNames];
  }

 private:
  Cursor cursor_;
  NameBlock block_;
  std::optional<uint64_t> number_;
};

}  // namespace

Reader::Reader(Generation generation)
    : generation_(std::move(generation)), cursor_(generation_.store->NewCursor()) {}

NameFinder& Reader::names() {
  if (!names_) names_ = std::make_unique<NameFinder>(store());
  return *names_;
}

template <class Record>
StatusOr<std::optional<Record>> Reader::Find(std::string_view key) const {
  RETURN_IF_ERROR(CheckDeadline());
  std::string value;
  ASSIGN_OR_RETURN(const bool found, store().Get(key, value));
  if (!found) return std::optional<Record>();
  ASSIGN_OR_RETURN(Record record, Decode<Record>(value));
  return std::optional(std::move(record));
}

template <class Record>
StatusOr<Record> Reader::Read(std::string_view key, std::string_view what) const {
  ASSIGN_OR_RETURN(std::optional<Record> record, Find<Record>(key));
  if (!record) return IndexDamaged(what, " is missing");
  return *std::move(record);
}

Status Reader::CheckDeadline() const {
  return deadline_ && std::chrono::steady_clock::now() > *deadline_
             ? OverLimit("the question takes longer than the time limit: narrow it")
             : OkStatus();
}

StatusOr<std::optional<ArtifactRef>> Reader::FindArtifact(std::string_view sha256) const {
  return Find<ArtifactRef>(keys::Hash(sha256));
}

StatusOr<std::optional<SeenFile>> Reader::FindSeenFile(std::string_view path) const {
  return Find<SeenFile>(keys::Seen(path));
}

StatusOr<Directory> Reader::ReadDirectory(std::string_view package) const {
  ASSIGN_OR_RETURN(std::optional<Directory> directory, Find<Directory>(keys::Directory(package)));
  return std::move(directory).value_or(Directory());
}

StatusOr<std::vector<std::pair<uint32_t, ArtifactInfo>>> Reader::ReadInfos(
    std::string_view package) const {
  std::vector<std::pair<uint32_t, ArtifactInfo>> infos;
  RETURN_IF_ERROR(store().Scan(keys::Infos(package), [&](auto key, auto value) -> Status {
    RETURN_IF_ERROR(CheckDeadline());
    ASSIGN_OR_RETURN(ArtifactInfo info, Decode<ArtifactInfo>(value));
    infos.emplace_back(keys::LastNumber(key), std::move(info));
    return OkStatus();
  }));
  return infos;
}

StatusOr<std::optional<Roster>> Reader::FindRoster(std::string_view package) const {
  ASSIGN_OR_RETURN(std::optional<Roster> roster, Find<Roster>(keys::Roster(package)));
  if (roster && !roster->IsConsistent())
    return IndexDamaged("a package's list of builds is malformed");
  return roster;
}

StatusOr<ArtifactInfo> Reader::ReadInfo(const ArtifactRef& ref) const {
  return Read<ArtifactInfo>(keys::Info(ref), "an artifact's record");
}

StatusOr<ArtifactContents> Reader::ReadContents(const ArtifactRef& ref) const {
  return Read<ArtifactContents>(keys::Contents(ref), "an artifact's list of contents");
}

StatusOr<Band> Reader::ReadBand(std::string_view package, uint32_t family, uint32_t band) const {
  ASSIGN_OR_RETURN(Band record,
                   Read<Band>(keys::Band(package, family, band), "a family's list of tables"));
  if (record.tables.size() > kBandTables) return IndexDamaged("a band has too many tables");
  return record;
}

StatusOr<std::optional<PackageKey>> Reader::NextPackage(std::string_view from) {
  cursor_.Seek(Cat(keys::kPackages, from));
  RETURN_IF_ERROR(cursor_.status());
  if (!cursor_.Within(keys::kPackages)) return std::optional<PackageKey>();
  return std::optional(PackageKey(cursor_.key().substr(1, cursor_.key().find('\0') - 1)));
}

StatusOr<std::optional<RowWalk::Rows>> Reader::RowsOf(std::string_view name, Side side) {
  ASSIGN_OR_RETURN(const std::optional<NameId> id, FindName(name));
  if (!id) return std::nullopt;
  if (!generation_.meta.has_name_ranges)
    return RowWalk::Rows{.prefix = NamedRows(name, side), .name = *id};
  return RowWalk::Rows{keys::Rows(*id / kBlockNames, side), BitOf(*id), *id};
}

Status Reader::ExpectRows(std::span<const std::string> names, Side side,
                          std::string_view first_package) const {
  if (!store().is_remote()) return OkStatus();
  const bool has_ranges = generation_.meta.has_name_ranges;
  std::vector<std::string> starts;
  for (const std::string& name : names) {
    starts.push_back(has_ranges ? keys::FirstRangeAfter(name)
                                : Cat(NamedRows(name, side), first_package));
  }
  RETURN_IF_ERROR(store().Expect(starts, Store::Extent::kStart));
  if (!has_ranges) return OkStatus();
  std::vector<std::string> blocks_and_rows;
  Cursor ranges = store().NewCursor();
  for (const std::string& start : starts) {
    ranges.Seek(start);
    RETURN_IF_ERROR(ranges.status());
    if (!ranges.Within(keys::kRanges)) continue;
    const uint64_t block = BlockOfRange(ranges.value());
    blocks_and_rows.push_back(keys::NameBlock(block));
    blocks_and_rows.push_back(Cat(keys::Rows(block, side), first_package));
  }
  return store().Expect(blocks_and_rows, Store::Extent::kStart);
}

StatusOr<std::optional<NameId>> Reader::FindName(std::string_view name) {
  if (Contains(name, std::string_view("\0", 1))) return std::optional<NameId>();
  RETURN_IF_ERROR(CheckDeadline());
  return generation_.meta.has_name_ranges ? names().Find(name) : FindInNamedRows(cursor_, name);
}

StatusOr<const NameBlock*> Reader::ReadNameBlock(uint64_t number) {
  if (block_number_ != number) {
    RETURN_IF_ERROR(CheckDeadline());
    block_number_.reset();
    ASSIGN_OR_RETURN(const bool found, store().Get(keys::NameBlock(number), value_));
    RETURN_IF_ERROR(block_.Decode(found ? std::string_view(value_) : ""));
    block_number_ = number;
  }
  return &block_;
}

Status Reader::ForEachName(const std::function<Status(NameId, std::string_view)>& visit) const {
  NameBlock block;
  return store().Scan(keys::kNameBlocks, [&](std::string_view key, std::string_view value) {
    RETURN_IF_ERROR(CheckDeadline());
    RETURN_IF_ERROR(block.Decode(value));
    for (size_t i = 0; i < block.size(); ++i) {
      if (!block[i].empty())
        RETURN_IF_ERROR(visit(keys::LastNumber(key) * kBlockNames + i, block[i]));
    }
    return OkStatus();
  });
}

Status Reader::ForEachNameFrom(std::string_view first,
                               const std::function<bool(NumberedName)>& visit) {
  return generation_.meta.has_name_ranges ? names().ForEachFrom(first, visit)
                                          : ForEachInNamedRows(cursor_, first, visit);
}

StatusOr<std::string_view> Reader::ReadName(NameId id) {
  ASSIGN_OR_RETURN(const NameBlock* block, ReadNameBlock(id / kBlockNames));
  return (*block)[id % kBlockNames];
}

Status Reader::ReadEntries(const BandRef& band, NameId name, Arena& arena,
                           std::vector<Entry>& entries) {
  RETURN_IF_ERROR(CheckDeadline());
  const uint64_t chunk = name / kChunkIds;
  std::string key = EntriesPrefix(band) + keys::Number(chunk);
  chunks_.resize(kCachedChunks);
  Chunk& cached = chunks_[TextHash()(key) % kCachedChunks];
  if (cached.key != key) {
    cached.key.clear();
    ASSIGN_OR_RETURN(const bool found, store().Get(key, cached.value));
    if (found && cached.value.empty()) return IndexDamaged("a chunk of symbol entries is empty");
    if (!found) cached.value.clear();
    cached.key = std::move(key);
  }
  if (cached.value.empty()) return OkStatus();  // The band has no such chunk.
  const size_t first = entries.size();
  RETURN_IF_ERROR(DecodeChunk(cached.value, chunk, name, entries));
  for (Entry& entry : std::span(entries).subspan(first)) {
    entry.attributes.version = arena.Copy(entry.attributes.version);
    entry.attributes.origin = arena.Copy(entry.attributes.origin);
  }
  return OkStatus();
}

Status Reader::ReadEntries(const BandRef& band, Arena& arena, std::vector<Entry>& entries) const {
  store().ExpectBulk();  // A whole table's names are read next.
  return store().Scan(EntriesPrefix(band), [&](std::string_view key, std::string_view value) {
    return DecodeChunk(arena.Copy(value), keys::LastNumber(key), std::nullopt, entries);
  });
}

StatusOr<std::vector<Entry>> Reader::ReadTableEntries(const BandRef& band, uint32_t bit,
                                                      Arena& arena) const {
  store().ExpectBulk();
  std::vector<Entry> of_table;
  std::vector<Entry> of_chunk;
  const auto add_chunk = [&](std::string_view key, std::string_view value) {
    RETURN_IF_ERROR(CheckDeadline());
    of_chunk.clear();
    RETURN_IF_ERROR(DecodeChunk(arena.Copy(value), keys::LastNumber(key), std::nullopt, of_chunk));
    std::ranges::copy_if(of_chunk, std::back_inserter(of_table),
                         [bit](const Entry& entry) { return (entry.tables >> bit & 1) != 0; });
    return OkStatus();
  };
  RETURN_IF_ERROR(store().Scan(EntriesPrefix(band), add_chunk));
  return of_table;
}

Status Reader::AddWithNames(std::span<const Entry> entries, Side side, SymbolTable& table) const {
  NameWalk names(store());
  table.Reserve(side, entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i % kChunkIds == 0) RETURN_IF_ERROR(CheckDeadline());
    ASSIGN_OR_RETURN(const std::string_view name, names.NameOf(entries[i].name));
    RETURN_IF_ERROR(table.AddCopy(side, {name, entries[i].attributes}));
  }
  return OkStatus();
}

}  // namespace symdb::db
