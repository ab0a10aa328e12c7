#include "db/verify.h"

#include <xxhash.h>

#include <algorithm>
#include <set>

#include "db/coding.h"
#include "db/facets.h"
#include "db/keys.h"
#include "db/named_rows.h"
#include "db/reader.h"

namespace symdb::db {
namespace {

// Compares two large sets of keys and values without holding either.
struct SetDigest {
  uint64_t count = 0;
  uint64_t sum = 0;

  void Add(std::string_view key, uint64_t value) {
    ++count;
    sum += XXH3_64bits_withSeed(key.data(), key.size(), value);
  }
  bool operator==(const SetDigest&) const = default;
};

class Verifier {
 public:
  explicit Verifier(Generation generation) : reader_(std::move(generation)) {}

  Status Run(std::vector<std::string>& problems) {
    RETURN_IF_ERROR(reader_.store().VerifyChecksums());
    for (PackageKey from;;) {
      ASSIGN_OR_RETURN(const std::optional<PackageKey> package, reader_.NextPackage(from));
      if (!package) break;
      const Status status = InContext(package->substr(1), CheckPackage(*package));
      if (!status.ok() && !absl::IsDataLoss(status)) return status;
      if (!status.ok()) problems.push_back(Message(status));
      from = *package + '\1';
    }
    if (!problems.empty()) return OkStatus();
    RETURN_IF_ERROR(CheckRows());
    RETURN_IF_ERROR(CheckNames());
    uint64_t hashes = 0;
    RETURN_IF_ERROR(
        reader_.store().Scan(keys::kHashes, [&](auto, auto) { return ++hashes, OkStatus(); }));
    if (hashes != totals_.artifacts)
      return IndexDamaged("it lists hashes of artifacts that it lacks");
    return totals_ == reader_.totals() ? OkStatus() : IndexDamaged("its totals are wrong");
  }

 private:
  using Placed = std::multiset<std::tuple<uint32_t, std::string, Platform, BinaryKind, TableHash>>;

  std::string RowKey(std::string_view name, NameId id, Side side, std::string_view package,
                     uint32_t family) const {
    if (reader_.generation().meta.has_name_ranges)
      return keys::Row(id / kBlockNames, side, package, family);
    return Cat(NamedRows(name, side), package, '\0', keys::Number(family, keys::kRowFamilyBytes));
  }

  Status CheckRoster(const PackageKey& package, std::vector<NumberedInfo> infos, Facets kinds) {
    const Roster expected = MakeRoster(infos);
    ASSIGN_OR_RETURN(const std::optional<Roster> roster, reader_.FindRoster(package));
    ASSIGN_OR_RETURN(const bool has_lists, HasFacetLists(reader_.store()));
    ASSIGN_OR_RETURN(const bool listed,
                     IsListedUnder(FacetsOf(expected) | kinds, package, reader_.store()));
    if ((roster && Encode(*roster) != Encode(expected)) || (has_lists && !listed))
      return IndexDamaged("its list of builds disagrees with their records");
    return OkStatus();
  }

  Status CheckPackage(const PackageKey& package) {
    ASSIGN_OR_RETURN(const Directory directory, reader_.ReadDirectory(package));
    ASSIGN_OR_RETURN(const auto infos, reader_.ReadInfos(package));
    if (infos.empty() || infos.size() != directory.artifact_count) {
      return IndexDamaged("its count of artifacts is wrong");
    }
    ++totals_.packages;
    Placed listed;
    Facets kinds = 0;
    for (const auto& [number, info] : infos) {
      ASSIGN_OR_RETURN(const std::optional<ArtifactRef> ref, reader_.FindArtifact(info.sha256));
      if (!ref || ref->package != package || ref->number != number) {
        return IndexDamaged(info.file_name, " cannot be found by its hash");
      }
      Artifact artifact{info, {}};
      ASSIGN_OR_RETURN(artifact.contents, reader_.ReadContents(*ref));
      totals_.Count(artifact, +1);
      for (const Binary& binary : artifact.contents.binaries) {
        listed.emplace(number, binary.path, binary.platform, binary.kind, binary.table_hash);
        kinds |= FacetOf(binary.kind);
      }
    }
    RETURN_IF_ERROR(CheckRoster(package, infos, kinds));
    Placed placed;
    for (uint32_t family = 0; family < directory.families.size(); ++family) {
      RETURN_IF_ERROR(CheckFamily(package, family, directory.families[family], placed));
    }
    return placed == listed ? OkStatus() : IndexDamaged("its binaries and its tables disagree");
  }

  Status CheckFamily(const PackageKey& package, uint32_t number, const Family& family,
                     Placed& placed) {
    std::set<std::pair<Side, NameId>> rows;
    for (uint32_t i = 0; i < family.band_count(); ++i) {
      ASSIGN_OR_RETURN(const Band band, reader_.ReadBand(package, number, i));
      Arena arena;
      std::vector<SymbolTable> tables(kBandTables);
      for (const Side side : kSides) {
        std::vector<Entry> entries;
        RETURN_IF_ERROR(reader_.ReadEntries({package, number, i, side}, arena, entries));
        for (const Entry& entry : entries) {
          ASSIGN_OR_RETURN(const std::string_view name, reader_.ReadName(entry.name));
          const Symbol symbol{arena.Copy(name), entry.attributes};
          for (uint64_t bits = entry.tables; bits != 0; bits &= bits - 1) {
            RETURN_IF_ERROR(tables[std::countr_zero(bits)].Add(side, symbol));
          }
          if (!rows.emplace(side, entry.name).second) continue;
          if (name.empty()) return IndexDamaged("a symbol has no name");
          used_names_.resize(std::max<size_t>(used_names_.size(), entry.name + 1));
          used_names_[entry.name] = true;
          expected_rows_.Add(RowKey(name, entry.name, side, package, number), entry.name);
        }
      }
      for (size_t bit = 0; bit < kBandTables; ++bit) {
        const bool used = bit < band.tables.size() && !band.tables[bit].placements.empty();
        tables[bit].Seal();
        if (used ? tables[bit].hash() != band.tables[bit].hash : tables[bit].size() != 0) {
          return IndexDamaged("a symbol table of ", family.stem,
                              " differs from the one that was read");
        }
        if (!used) continue;
        ++totals_.tables;
        for (const Placement& place : band.tables[bit].placements) {
          placed.emplace(place.artifact, place.path, family.platform, place.kind,
                         tables[bit].hash());
        }
      }
    }
    return OkStatus();
  }

  Status CheckRows() {
    SetDigest rows;
    RETURN_IF_ERROR(reader_.store().Scan(keys::kNamedRows, [&](auto key, auto value) {
      rows.Add(key, Decoder(value).Varint());
      return OkStatus();
    }));
    RETURN_IF_ERROR(reader_.store().Scan(keys::kRows, [&](std::string_view key, auto value) {
      const NameId first = keys::LastNumber(key.substr(0, keys::Rows(0).size())) * kBlockNames;
      for (uint64_t bits = Decoder(value).Varint(); bits != 0; bits &= bits - 1)
        rows.Add(key, first + std::countr_zero(bits));
      return OkStatus();
    }));
    return rows == expected_rows_ ? OkStatus()
                                  : IndexDamaged("its lookup by name disagrees with its tables");
  }

  // Each name is in some table, and can be found by its text.
  Status CheckNames() {
    SetDigest names;
    bool all_used = true;
    RETURN_IF_ERROR(reader_.ForEachName([&](NameId id, std::string_view name) {
      names.Add(name, id);
      all_used = all_used && id < used_names_.size() && used_names_[id];
      return OkStatus();
    }));
    totals_.names = names.count;
    SetDigest findable;
    Reader finder(reader_.generation());
    Status status;
    RETURN_IF_ERROR(reader_.ForEachNameFrom("", [&](NumberedName name) {
      const StatusOr<std::optional<NameId>> id = finder.FindName(name.text);
      status = id.status();
      if (id.ok() && *id == name.id) findable.Add(name.text, name.id);
      return id.ok();
    }));
    RETURN_IF_ERROR(status);
    return all_used && names == findable ? OkStatus() : IndexDamaged("its list of names is wrong");
  }

  Reader reader_;
  Totals totals_;
  SetDigest expected_rows_;
  std::vector<bool> used_names_;  // By id.
};

}  // namespace

StatusOr<VerifyResult> Verify(StatusOr<Generation> generation) {
  VerifyResult result;
  Status status = generation.status();
  if (generation.ok()) {
    result.folder = generation->index_folder;
    result.totals = generation->meta.totals;
    status = Verifier(*std::move(generation)).Run(result.problems);
  }
  if (!status.ok() && !absl::IsDataLoss(status)) return status;
  if (!status.ok()) result.problems.push_back(Message(status));
  return result;
}

}  // namespace symdb::db
