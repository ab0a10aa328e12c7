#include "query/tables.h"

#include <algorithm>

#include "query/hit.h"
#include "query/pager.h"

namespace symdb {
namespace {

Status ListPackage(Catalog& catalog, const Selection& selection, const Filter& filter, Pager& pager,
                   SymbolsResult& result) {
  const PackageView& package = *selection.package;
  // The stored counts spare reading the tables that are not on the page.
  std::map<std::tuple<uint32_t, std::string, Platform>, uint32_t> counts;
  for (const uint32_t rank : selection.Ranks()) {
    ++result.artifacts;
    ASSIGN_OR_RETURN(const ArtifactContents contents,
                     catalog.reader().ReadContents(package.Ref(rank)));
    for (const Binary& binary : contents.binaries) {
      counts[{rank, binary.path, binary.platform}] = binary.count(result.side);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog, selection, filter));
  TableReader reader(catalog, package, result.side);
  for (const TableRef& table : tables) {
    const Platform platform = package.directory.families[table.family].platform;
    const uint32_t count = counts[{table.artifact, table.placement->path, platform}];
    const Pager::Slice slice = pager.Take(package.key, count);
    if (slice.empty()) continue;
    Arena arena;
    ASSIGN_OR_RETURN(const std::vector<Symbol> symbols, reader.Symbols(table, arena));
    if (symbols.size() != count) return db::IndexDamaged("a table has the wrong number of symbols");
    for (uint64_t i = slice.begin; i < slice.end; ++i) {
      const Hit hit{table.family,          table.artifact, table.placement,
                    symbols[i].attributes, platform,       symbols[i].name};
      result.matches.push_back(MakeMatch(package, hit, result.side));
    }
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<TableRef>> FindTables(Catalog& catalog, const Selection& selection,
                                           const Filter& filter) {
  PackageView& package = *selection.package;
  std::vector<TableRef> tables;
  for (uint32_t family = 0; family < package.directory.families.size(); ++family) {
    if (!filter.Allows(package.directory.families[family].platform)) continue;
    for (uint32_t band = 0; band < package.directory.families[family].band_count(); ++band) {
      ASSIGN_OR_RETURN(const db::Band* record, catalog.Band(package, family, band));
      for (uint32_t bit = 0; bit < record->tables.size(); ++bit) {
        for (const db::Placement& placement : record->tables[bit].placements) {
          ASSIGN_OR_RETURN(const uint32_t rank, RankOf(package, placement));
          if (selection.chosen[rank] && filter.Allows(placement.kind)) {
            tables.push_back({family, band, bit, rank, &placement});
          }
        }
      }
    }
  }
  std::sort(tables.begin(), tables.end(), [&package](const TableRef& a, const TableRef& b) {
    return HitBefore(package, {a.family, a.artifact, a.placement, {}},
                     {b.family, b.artifact, b.placement, {}});
  });
  return tables;
}

StatusOr<std::vector<db::Entry>> TableReader::Entries(const TableRef& table) {
  if (loaded_ != std::pair(table.family, table.band)) {
    loaded_.reset();
    arena_ = Arena();
    entries_.clear();
    RETURN_IF_ERROR(
        reader_.ReadEntries({package_.key, table.family, table.band, side_}, arena_, entries_));
    loaded_ = {table.family, table.band};
  }
  std::vector<db::Entry> own;
  std::copy_if(entries_.begin(), entries_.end(), std::back_inserter(own),
               [&table](const db::Entry& entry) { return (entry.tables >> table.bit & 1) != 0; });
  return own;
}

StatusOr<std::vector<Symbol>> TableReader::Symbols(const TableRef& table, Arena& arena) {
  ASSIGN_OR_RETURN(const std::vector<db::Entry> entries, Entries(table));
  std::vector<Symbol> symbols;
  symbols.reserve(entries.size());
  for (const db::Entry& entry : entries) {
    ASSIGN_OR_RETURN(const std::string_view name, reader_.ReadName(entry.name));
    if (name.empty()) return db::IndexDamaged("a symbol has no name");
    symbols.push_back({arena.Copy(name), entry.attributes});
  }
  std::sort(symbols.begin(), symbols.end());
  return symbols;
}

StatusOr<SymbolsResult> ListSymbols(Catalog& catalog, Side side, const Filter& filter,
                                    const Page& page) {
  ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
  SymbolsResult result{.side = side};
  RETURN_IF_ERROR(catalog.ForEachPackage(
      filter, pager.first_package(), [&](const Selection& selection) -> StatusOr<bool> {
        RETURN_IF_ERROR(ListPackage(catalog, selection, filter, pager, result));
        return true;
      }));
  result.paging = pager.paging();
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  return result;
}

}  // namespace symdb
