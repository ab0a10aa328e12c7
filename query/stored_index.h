#pragma once

#include <mutex>
#include "query/catalog.h"
#include "query/contents_cache.h"
#include "query/index.h"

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
  Catalog* catalog() override { return &catalog_; }

 private:
  StatusOr<db::ArtifactRef> RefOf(const ArtifactInfo& build);

  Catalog& catalog_;
  ContentsCache contents_;
  std::map<std::string, std::vector<LibraryMatch>> libraries_;  // By name and filter.
  std::mutex finding_table_;
};

}  // namespace symdb
