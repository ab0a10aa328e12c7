// Several indexes read as one, so that no question has to know how many there are.
//
// Each index is a layer. Packages are joined as joint_package.h describes. A name keeps the id that
// its layer gave it, with the layer's number above that. So a name that two layers have has two
// ids, either of which finds its entries in any layer.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "db/joint_package.h"

namespace symdb::db {

using Layers = std::vector<Generation>;

// The methods that Reader has too do the same. Not thread-safe: use one for each thread.
class JointReader {
 public:
  explicit JointReader(const Layers& layers);  // At least one.

  std::span<Reader> readers() { return readers_; }
  Layers layers() const;
  bool is_remote() const;  // Whether any layer is.

  // A block of names or a name of some layer, as this reader numbers it.
  static uint64_t JointBlock(size_t layer, uint64_t block);
  static NameId JointName(size_t layer, NameId id);

  void SetDeadline(std::optional<std::chrono::steady_clock::time_point> deadline);
  Status CheckDeadline() const { return readers_[0].CheckDeadline(); }

  StatusOr<std::optional<ArtifactRef>> FindArtifact(std::string_view sha256);
  StatusOr<Directory> ReadDirectory(std::string_view package);
  StatusOr<std::vector<NumberedInfo>> ReadInfos(std::string_view package);
  StatusOr<std::optional<Roster>> FindRoster(std::string_view package);
  StatusOr<ArtifactInfo> ReadInfo(const ArtifactRef& ref) const;
  StatusOr<ArtifactContents> ReadContents(const ArtifactRef& ref) const;
  StatusOr<Band> ReadBand(std::string_view package, uint32_t family, uint32_t band);
  StatusOr<std::optional<PackageKey>> NextPackage(std::string_view from);

  // Calls `visit` for each package from `first_package` on that has `name`, until it returns false.
  // `visit` must not walk other rows with this reader.
  using RowVisitor = std::function<StatusOr<bool>(const PackageRows&)>;
  Status ForEachRow(std::string_view name, Side side, std::string_view first_package,
                    const RowVisitor& visit);

  // Saves round trips to a published index: it fetches at once the rows, records and entries of the
  // first packages that `wanted` accepts.
  static constexpr size_t kExpectedPackages = 32;
  Status ExpectOccurrences(std::span<const std::string> names, Side side,
                           std::string_view first_package,
                           const std::function<bool(std::string_view)>& wanted);
  Status ExpectNameBlocks(std::span<const uint64_t> numbers) const;

  StatusOr<std::optional<NameId>> FindName(std::string_view name);
  StatusOr<std::string_view> ReadName(NameId id);
  StatusOr<const NameBlock*> ReadNameBlock(uint64_t number);
  // The first `most` names that start with `prefix`, in order.
  StatusOr<std::vector<std::string>> NamesStartingWith(std::string_view prefix, size_t most);

  Status ReadEntries(const BandRef& band, NameId name, Arena& arena, std::vector<Entry>& entries);
  Status ReadEntries(const BandRef& band, Arena& arena, std::vector<Entry>& entries);

  // The layer that has a band, and what it calls the band.
  struct LocatedBand {
    size_t layer = 0;
    BandRef ref;
  };
  StatusOr<LocatedBand> Locate(const BandRef& band);

 private:
  bool is_single() const { return readers_.size() == 1; }
  // Valid until the next call.
  StatusOr<const JointPackage*> Package(std::string_view key);
  StatusOr<std::optional<NameId>> IdInLayer(NameId name, size_t layer);
  Status TakeRows(PackageRows& rows);

  std::vector<Reader> readers_;
  std::vector<RowWalk> walks_;  // One for each reader.
  absl::flat_hash_map<PackageKey, std::unique_ptr<JointPackage>, TextHash> packages_;
  size_t cached_records_ = 0;
  absl::flat_hash_map<std::pair<NameId, size_t>, std::optional<NameId>> ids_in_layers_;
};

}  // namespace symdb::db
