#include "query/stored_index.h"

#include <algorithm>

#include "core/base/limits.h"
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

StatusOr<SymbolTable> StoredIndex::Table(const ArtifactInfo& build, const Binary& binary) {
  std::unique_lock lock(finding_table_);
  ASSIGN_OR_RETURN(const Selection selection,
                   catalog_.Select(db::MakePackageKey(build.ecosystem, build.name),
                                   {.packages = {{.sha256 = build.sha256}}}));
  ASSIGN_OR_RETURN(
      const std::vector<TableRef> tables,
      FindTables(catalog_, selection, {.os = binary.platform.os, .arch = binary.platform.arch}));
  const auto place = std::ranges::find(tables, binary.path,
                                       [](const TableRef& table) { return table.placement->path; });
  if (place == tables.end()) return db::IndexDamaged("a binary has no table");
  const db::PackageKey key = selection.package->key;
  ASSIGN_OR_RETURN(auto band, catalog_.reader().Locate({key, place->family, place->band}));
  lock.unlock();
  SymbolTable table;
  for (const Side side : kSides) {
    table.Reserve(side, std::min<uint64_t>(binary.count(side), limits::kSymbols));
    band.ref.side = side;
    RETURN_IF_ERROR(catalog_.reader().readers()[band.layer].ReadTable(band.ref, place->bit, table));
  }
  return table;
}

}  // namespace symdb
