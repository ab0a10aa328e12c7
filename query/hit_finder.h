#pragma once

#include "query/hit.h"
#include "query/symbol_spec.h"

namespace symdb {

// Walks the packages that have some names, and turns their rows into hits. Its arguments must
// outlive it, and it must outlive its hits.
class HitFinder {
 public:
  HitFinder(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter)
      : catalog_(catalog), symbol_(symbol), side_(side), filter_(filter) {}

  // `cost` is how many reads its hits take.
  // A package that the filter names is visited even if it lacks the names.
  struct Package {
    const db::PackageKey& key;
    size_t cost;
  };
  using Visitor = std::function<StatusOr<bool>(const Package&)>;
  Status ForEachPackage(const db::PackageKey& first, const Visitor& visit);

  // Those of the package that is being visited, in no order. Valid until the next call.
  StatusOr<std::span<Hit>> Hits(const Selection& selection);

 private:
  Status ForEachRowThatMayPass(std::string_view name, const db::PackageKey& first,
                               const db::JointReader::RowVisitor& visit);
  Status ForEachRowOfAnyPackage(std::string_view name, const db::PackageKey& first,
                                const db::JointReader::RowVisitor& visit);
  Status ForEachRow(std::string_view name, const db::PackageKey& first,
                    const db::JointReader::RowVisitor& visit);
  Status AddBand(const Selection& selection, const db::BandRef& ref, db::NameId id,
                 std::string_view name);

  Catalog& catalog_;
  const SymbolSpec& symbol_;
  const Side side_;
  const Filter& filter_;
  using NamedRows = std::vector<std::pair<std::string_view, db::PackageRows>>;
  NamedRows rows_;
  Arena arena_;
  std::vector<db::Entry> entries_;
  std::vector<Hit> hits_;
};

// Has a published index fetch at once what finding these names will read. Changes no answer.
Status ExpectHits(Catalog& catalog, std::span<const std::string> names, Side side,
                  const Filter& filter, std::string_view first_package = "");

}  // namespace symdb
