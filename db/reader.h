#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <chrono>
#include "core/base/arena.h"
#include "core/records/symbol_table.h"
#include "db/entry_chunk.h"
#include "db/generations.h"
#include "db/name_block.h"
#include "db/name_ranges.h"
#include "db/roster.h"
#include "db/row_walk.h"

namespace symdb::db {

// One side of one band of a family.
struct BandRef {
  std::string_view package;
  uint32_t family = 0;
  uint32_t band = 0;
  Side side = Side::kExport;
};

// The records of one generation. Cheap to make, and not thread-safe: use one for each thread.
class Reader {
 public:
  explicit Reader(Generation generation);

  const Generation& generation() const { return generation_; }
  const Store& store() const { return *generation_.store; }
  const Totals& totals() const { return generation_.meta.totals; }

  // Past it, reads fail. Every long query reads as it goes, so this bounds them all.
  void SetDeadline(std::optional<std::chrono::steady_clock::time_point> deadline) {
    deadline_ = deadline;
  }
  Status CheckDeadline() const;

  StatusOr<std::optional<ArtifactRef>> FindArtifact(std::string_view sha256) const;
  StatusOr<std::optional<SeenFile>> FindSeenFile(std::string_view path) const;
  // Empty for a package that is not indexed.
  StatusOr<Directory> ReadDirectory(std::string_view package) const;
  StatusOr<std::vector<std::pair<uint32_t, ArtifactInfo>>> ReadInfos(
      std::string_view package) const;

  // Nothing for a small package, and in format 1.
  StatusOr<std::optional<Roster>> FindRoster(std::string_view package) const;
  // These take references that the index gave, so a missing record is damage.
  StatusOr<ArtifactInfo> ReadInfo(const ArtifactRef& ref) const;
  StatusOr<ArtifactContents> ReadContents(const ArtifactRef& ref) const;
  StatusOr<Band> ReadBand(std::string_view package, uint32_t family, uint32_t band) const;

  // The first package whose key is `from` or later.
  StatusOr<std::optional<PackageKey>> NextPackage(std::string_view from);

  // Where a RowWalk finds the packages that have the name. Nothing if none has.
  StatusOr<std::optional<RowWalk::Rows>> RowsOf(std::string_view name, Side side);

  // Has a published index fetch at once what finding the names, and their first rows, will read.
  Status ExpectRows(std::span<const std::string> names, Side side,
                    std::string_view first_package) const;

  StatusOr<std::optional<NameId>> FindName(std::string_view name);
  // Empty if it was removed. Valid until the next call; ascending ids are the fastest.
  StatusOr<std::string_view> ReadName(NameId id);
  StatusOr<const NameBlock*> ReadNameBlock(uint64_t number);
  // By id.
  Status ForEachName(const std::function<Status(NameId, std::string_view)>& visit) const;
  // In order, from `first` on, until `visit` returns false.
  Status ForEachNameFrom(std::string_view first, const std::function<bool(NumberedName)>& visit);

  // Append entries, whose text is kept in `arena`: those of one name, or all of them by name id.
  Status ReadEntries(const BandRef& band, NameId name, Arena& arena, std::vector<Entry>& entries);
  Status ReadEntries(const BandRef& band, Arena& arena, std::vector<Entry>& entries) const;
  // Unlike the rest, the next two are thread-safe.
  // One side of the table at `bit` of the band, by name id. Their text is kept in `arena`.
  StatusOr<std::vector<Entry>> ReadTableEntries(const BandRef& band, uint32_t bit,
                                                Arena& arena) const;
  // Adds those entries to a table, with their names.
  Status AddWithNames(std::span<const Entry> entries, Side side, SymbolTable& table) const;

 private:
  NameFinder& names();
  template <class Record>
  StatusOr<std::optional<Record>> Find(std::string_view key) const;
  template <class Record>
  StatusOr<Record> Read(std::string_view key, std::string_view what) const;

  Generation generation_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  Cursor cursor_;
  std::unique_ptr<NameFinder> names_;  // Made when it is first needed.
  std::string value_;
  // The last chunks of entries, by their keys' hashes. Names that sort together mostly share
  // theirs.
  struct Chunk {
    std::string key;
    std::string value;
  };
  std::vector<Chunk> chunks_;
  NameBlock block_;
  std::optional<uint64_t> block_number_;
};

}  // namespace symdb::db
