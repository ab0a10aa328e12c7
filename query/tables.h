// Whole symbol tables, as opposed to single names.
#pragma once

#include "query/catalog.h"

namespace symdb {

// Where a binary's symbols are stored.
struct TableRef {
  uint32_t family;
  uint32_t band;
  uint32_t bit;
  uint32_t artifact;  // Its rank.
  const db::Placement* placement;
};

// The selected artifacts' binaries that the filter allows, by family, version and path.
StatusOr<std::vector<TableRef>> FindTables(Catalog& catalog, const Selection& selection,
                                           const Filter& filter);

// Reads tables of one package. The builds of a library share a band, which it keeps between calls.
class TableReader {
 public:
  TableReader(Catalog& catalog, const PackageView& package, Side side)
      : reader_(catalog.reader()), package_(package), side_(side) {}

  // By name id. The text is valid until a table of another band is read.
  StatusOr<std::vector<db::Entry>> Entries(const TableRef& table);
  // By name. The names are kept in `arena`.
  StatusOr<std::vector<Symbol>> Symbols(const TableRef& table, Arena& arena);

 private:
  db::JointReader& reader_;
  const PackageView& package_;
  const Side side_;
  std::optional<std::pair<uint32_t, uint32_t>> loaded_;
  Arena arena_;
  std::vector<db::Entry> entries_;
};

// The `symbols` command, for the packages that the filter names.
StatusOr<SymbolsResult> ListSymbols(Catalog& catalog, Side side, const Filter& filter,
                                    const Page& page);

}  // namespace symdb
