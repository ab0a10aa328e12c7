#pragma once

#include <mutex>
#include "query/catalog.h"
#include "query/contents_cache.h"
#include "query/index.h"
#include "query/numbered_symbols.h"

namespace symdb {

// The Index of a catalog.
class StoredIndex : public Index {
 public:
  explicit StoredIndex(Catalog& catalog)
      : catalog_(catalog), contents_(catalog) {}  // Which must outlive it.

  bool exists() const override { return true; }
  StatusOr<bool> HasName(std::string_view raw_name) override;
  StatusOr<Subject> Understand(std::string_view text) override;
  StatusOr<Occurrences> Lookup(const SymbolSpec& symbol, Side side, const Filter& filter) override;
  StatusOr<std::vector<Relative>> Relatives(const Subject& subject, bool damaged) override;
  StatusOr<std::vector<LibraryMatch>> Libraries(std::string_view name,
                                                const Filter& filter) override;
  StatusOr<std::vector<ArtifactPtr>> Builds(Ecosystem ecosystem, std::string_view name,
                                            const Filter& filter) override;
  StatusOr<ArtifactContents> Contents(const ArtifactInfo& build) override;
  StatusOr<SymbolTable> Table(const ArtifactInfo& build, const Binary& binary) override;
  StatusOr<SymbolTable> TableForLoading(const ArtifactInfo& build, const Binary& binary,
                                        Status& status) override;
  StatusOr<NumberedSymbols> Numbered(const ArtifactInfo& build, const Binary& binary,
                                     Side side) override;
  Catalog* catalog() override { return &catalog_; }

 private:
  // Where the layer that has a table keeps it.
  struct TablePlace {
    size_t layer = 0;
    db::PackageKey package;
    uint32_t family = 0;
    uint32_t band = 0;
    uint32_t bit = 0;
  };

  StatusOr<TablePlace> PlaceOf(const ArtifactInfo& build, const Binary& binary);
  StatusOr<NumberedSymbols> ReadSide(const TablePlace& place, Side side);
  db::Reader& Layer(size_t layer) { return catalog_.reader().readers()[layer]; }
  StatusOr<db::ArtifactRef> RefOf(const ArtifactInfo& build);

  Catalog& catalog_;
  ContentsCache contents_;
  std::map<std::string, std::vector<LibraryMatch>> libraries_;  // By name and filter.
  // By an artifact's hash, and a binary's path and platform.
  std::map<std::string, std::map<std::pair<std::string, Platform>, TablePlace>> places_;
  std::map<size_t, NameIds> ids_;  // By layer.
  std::mutex mutex_;               // For those two and the catalog, while tables are read.
};

}  // namespace symdb
