#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>

#include "core/records/filter.h"
#include "core/results/queries.h"
#include "db/joint_totals.h"

namespace symdb {

// One package's records, decoded and put in order.
struct PackageView {
  db::PackageKey key;
  db::Directory directory;
  std::vector<uint32_t> family_ranks;  // By family number: its place by platform and stem.
  db::Roster roster;
  std::vector<uint32_t> release_of;    // By rank: a position in the roster's releases.
  std::vector<ArtifactPtr> artifacts;  // By rank. Null for those that were not read so far.
  bool all_read = false;
  std::vector<uint32_t> ranks;  // By number. One that is gone has a rank past the last.
  std::map<std::pair<uint32_t, uint32_t>, db::Band> bands;  // Those that were read so far.

  std::optional<uint32_t> RankOf(uint32_t number) const {
    return number < ranks.size() && ranks[number] < artifacts.size() ? std::optional(ranks[number])
                                                                     : std::nullopt;
  }
  db::ArtifactRef Ref(uint32_t rank) const { return {key, roster.numbers[rank]}; }
  const db::Release& ReleaseOf(uint32_t rank) const { return roster.releases[release_of[rank]]; }
  const ArtifactInfo& Outline(uint32_t rank) const {
    return roster.outlines[roster.outline_of[rank]];
  }
};

// The artifacts of one package that a filter lets through.
struct Selection {
  std::shared_ptr<PackageView> package;
  std::vector<bool> chosen;  // By rank.

  std::vector<uint32_t> Ranks() const;
};

// What every query starts from: the packages of one or more indexes, with a bounded cache of them.
// Not thread-safe: use one for each thread.
class Catalog {
 public:
  explicit Catalog(const db::Layers& layers, bool lacks_published = false)
      : reader_(layers), lacks_published_(lacks_published) {}
  explicit Catalog(db::Generation generation) : reader_({std::move(generation)}) {}

  db::JointReader& reader() { return reader_; }
  // Whether a published index should be among the layers, and could not be asked.
  bool lacks_published() const { return lacks_published_; }

  // With kOnDemand, the caller reads each of the package's artifacts that it needs with Read.
  enum class Records : uint8_t { kAll, kOnDemand };
  StatusOr<Selection> Select(const db::PackageKey& key, const Filter& filter,
                             Records records = Records::kAll);
  Status Read(PackageView& package, uint32_t rank);
  // Valid for as long as `package`.
  StatusOr<const db::Band*> Band(PackageView& package, uint32_t family, uint32_t band);

  // The indexed packages that `filter.packages` names, in order.
  StatusOr<std::vector<db::PackageKey>> NamedPackages(const Filter& filter);

  // Visits, in order from `first` on, each package with some artifact that the filter lets through,
  // until `visit` returns false.
  using Visitor = std::function<StatusOr<bool>(const Selection&)>;
  Status ForEachPackage(const Filter& filter, std::string_view first, const Visitor& visit,
                        Records records = Records::kAll);

  StatusOr<Searched> Describe(const Filter& filter);

 private:
  StatusOr<std::shared_ptr<PackageView>> View(const db::PackageKey& key);
  Status ReadAll(PackageView& package);

  db::JointReader reader_;
  bool lacks_published_ = false;
  absl::flat_hash_map<db::PackageKey, std::shared_ptr<PackageView>, TextHash> views_;
  size_t cached_records_ = 0;
  std::optional<db::JointTotals> totals_;
};

}  // namespace symdb
