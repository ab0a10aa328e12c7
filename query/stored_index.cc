#include "query/stored_index.h"

#include <algorithm>

#include "db/coding.h"
#include "query/libraries.h"
#include "query/occurrences.h"
#include "query/relatives.h"
#include "query/tables.h"

namespace symdb {

StatusOr<bool> StoredIndex::HasName(std::string_view raw_name) {
  ASSIGN_OR_RETURN(const std::optional<db::NameId> id, catalog_.reader().FindName(raw_name));
  return id.has_value();
}

StatusOr<Subject> StoredIndex::Understand(std::string_view text) {
  return symdb::Understand(catalog_, text);
}

// No list is cut, since the rows that matter to a diagnosis may come after any number of copies.
StatusOr<Occurrences> StoredIndex::Lookup(const SymbolSpec& symbol, Side side,
                                          const Filter& filter) {
  return FindOccurrences(catalog_, symbol, side, filter, {.limit = 0});
}

StatusOr<std::vector<Relative>> StoredIndex::Relatives(const Subject& subject, bool damaged) {
  return FindRelatives(catalog_, subject, damaged);
}

StatusOr<std::vector<LibraryMatch>> StoredIndex::Libraries(std::string_view name,
                                                           const Filter& filter) {
  const std::string key = Cat(name, '\n', Join(filter.Flags(), " "));
  const bool is_for_any_package = filter.packages.empty();
  if (const auto known = libraries_.find(key); is_for_any_package && known != libraries_.end())
    return known->second;
  ASSIGN_OR_RETURN(LibraryResult found,
                   FindLibrary(catalog_, name, Side::kExport, filter, {.limit = 0}, &contents_));
  if (is_for_any_package) libraries_[key] = found.matches;
  return std::move(found.matches);
}

StatusOr<std::vector<ArtifactPtr>> StoredIndex::Builds(Ecosystem ecosystem, std::string_view name,
                                                       const Filter& filter) {
  ASSIGN_OR_RETURN(const Selection selection,
                   catalog_.Select(db::MakePackageKey(ecosystem, name), filter));
  std::vector<ArtifactPtr> builds;
  for (const uint32_t rank : selection.Ranks())
    builds.push_back(selection.package->artifacts[rank]);
  return builds;
}

StatusOr<db::ArtifactRef> StoredIndex::RefOf(const ArtifactInfo& build) {
  ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref,
                   catalog_.reader().FindArtifact(build.sha256));
  if (!ref) return db::IndexDamaged("an artifact cannot be found by its hash");
  return *ref;
}

StatusOr<ArtifactContents> StoredIndex::Contents(const ArtifactInfo& build) {
  ASSIGN_OR_RETURN(const db::ArtifactRef ref, RefOf(build));
  ASSIGN_OR_RETURN(const std::shared_ptr<const ArtifactContents> contents, contents_.Read(ref));
  return *contents;
}

StatusOr<StoredIndex::TablePlace> StoredIndex::PlaceOf(const ArtifactInfo& build,
                                                       const Binary& binary) {
  const std::lock_guard lock(mutex_);
  if (!places_.contains(build.sha256)) {
    ASSIGN_OR_RETURN(const Selection selection,
                     catalog_.Select(db::MakePackageKey(build.ecosystem, build.name),
                                     {.packages = {{.sha256 = build.sha256}}}));
    ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog_, selection, {}));
    const PackageView& package = *selection.package;
    std::map<std::pair<std::string, Platform>, TablePlace> of_build;
    for (const TableRef& table : tables) {
      ASSIGN_OR_RETURN(const auto band,
                       catalog_.reader().Locate({package.key, table.family, table.band}));
      const Platform platform = package.directory.families[table.family].platform;
      of_build[{table.placement->path, platform}] = {.layer = band.layer,
                                                     .package = package.key,
                                                     .family = band.ref.family,
                                                     .band = band.ref.band,
                                                     .bit = table.bit};
    }
    places_[build.sha256] = std::move(of_build);
  }
  const auto& of_build = places_[build.sha256];
  const auto place = of_build.find({binary.path, binary.platform});
  if (place == of_build.end()) return db::IndexDamaged("a binary has no table");
  return place->second;
}

StatusOr<NumberedSymbols> StoredIndex::ReadSide(const TablePlace& place, Side side) {
  NumberedSymbols symbols{.layer = place.layer};
  const db::BandRef band{
      .package = place.package, .family = place.family, .band = place.band, .side = side};
  ASSIGN_OR_RETURN(symbols.entries,
                   Layer(place.layer).ReadTableEntries(band, place.bit, symbols.arena));
  return symbols;
}

StatusOr<NumberedSymbols> StoredIndex::Numbered(const ArtifactInfo& build, const Binary& binary,
                                                Side side) {
  ASSIGN_OR_RETURN(const TablePlace place, PlaceOf(build, binary));
  return ReadSide(place, side);
}

StatusOr<SymbolTable> StoredIndex::Table(const ArtifactInfo& build, const Binary& binary) {
  SymbolTable table;
  for (const Side side : kSides) {
    ASSIGN_OR_RETURN(const NumberedSymbols symbols, Numbered(build, binary, side));
    RETURN_IF_ERROR(Layer(symbols.layer).AddWithNames(symbols.entries, side, table));
  }
  return table;
}

StatusOr<SymbolTable> StoredIndex::TableForLoading(const ArtifactInfo& build, const Binary& binary,
                                                   Status& status) {
  constexpr size_t kFewExports = 100;
  ASSIGN_OR_RETURN(const NumberedSymbols imports, Numbered(build, binary, Side::kImport));
  ASSIGN_OR_RETURN(NumberedSymbols exports, Numbered(build, binary, Side::kExport));
  db::Reader& layer = Layer(imports.layer);
  std::unique_lock lock(mutex_);
  NameIds& ids = ids_.try_emplace(imports.layer, layer).first->second;
  lock.unlock();
  SymbolTable table;
  RETURN_IF_ERROR(ids.AddWithNames(imports.entries, Side::kImport, table));
  // Finding a name in a published index takes round trips, and its tables come in bulk.
  if (exports.entries.size() <= kFewExports || layer.store().is_remote()) {
    RETURN_IF_ERROR(layer.AddWithNames(exports.entries, Side::kExport, table));
  } else {
    table.UseStoredExports(LeaveStored(std::move(exports), ids, status));
  }
  return table;
}

}  // namespace symdb
