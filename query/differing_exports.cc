#include "query/differing_exports.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "query/catalog.h"
#include "query/numbered_symbols.h"

namespace symdb {
namespace {

using Entries = std::span<const db::Entry>;

// One side's exports, by the positions of its binaries. Empty for those that have their tables.
using NumberedSide = std::vector<NumberedSymbols>;

StatusOr<NumberedSide> ReadNumbered(Index& index, std::span<const ComparedBinary> binaries) {
  NumberedSide side(binaries.size());
  for (size_t i = 0; i < binaries.size(); ++i) {
    if (binaries[i].binary.table != nullptr) continue;
    ASSIGN_OR_RETURN(side[i],
                     index.Numbered(*binaries[i].build, binaries[i].binary, Side::kExport));
  }
  return side;
}

// A set of one layer's names.
class IdSet {
 public:
  bool Has(db::NameId id) const { return id < bits_.size() && bits_[id]; }
  void Add(db::NameId id) {
    if (id >= bits_.size()) bits_.resize(2 * id + 1);
    bits_[id] = true;
  }

 private:
  std::vector<bool> bits_;
};

void AddDifference(Entries a, Entries b, IdSet& differing) {
  while (!a.empty() || !b.empty()) {
    if (!a.empty() && !b.empty() && a[0].name == b[0].name && a[0].attributes == b[0].attributes) {
      a = a.subspan(1);
      b = b.subspan(1);
      continue;
    }
    Entries& earlier = b.empty() || (!a.empty() && a[0].name <= b[0].name) ? a : b;
    differing.Add(earlier[0].name);
    earlier = earlier.subspan(1);
  }
}

IdSet DifferingNames(std::span<const ComparedBinary> before, const NumberedSide& olds,
                     std::span<const ComparedBinary> after, const NumberedSide& news) {
  std::map<std::string_view, std::pair<Entries, Entries>> by_path;
  for (size_t i = 0; i < before.size(); ++i) by_path[before[i].binary.path].first = olds[i].entries;
  for (size_t i = 0; i < after.size(); ++i) by_path[after[i].binary.path].second = news[i].entries;
  IdSet differing;
  for (const auto& [path, pair] : by_path) AddDifference(pair.first, pair.second, differing);
  return differing;
}

uint64_t CountOthers(const NumberedSide& side, const IdSet& differing) {
  IdSet without_version;
  absl::flat_hash_set<std::pair<db::NameId, std::string_view>> with_version;
  uint64_t count = 0;
  for (const NumberedSymbols& symbols : side) {
    for (const db::Entry& entry : symbols.entries) {
      if (differing.Has(entry.name) || entry.attributes.traits.version_node) continue;
      if (!entry.attributes.version.empty()) {
        with_version.emplace(entry.name, entry.attributes.version);
      } else if (!without_version.Has(entry.name)) {
        without_version.Add(entry.name);
        ++count;
      }
    }
  }
  return count + with_version.size();
}

Status AttachTables(Index& index, const NumberedSide& side, std::span<ComparedBinary> binaries) {
  for (size_t i = 0; i < binaries.size(); ++i) {
    if (binaries[i].binary.table != nullptr) continue;
    const db::Reader& layer = index.catalog()->reader().readers()[side[i].layer];
    const auto table = std::make_shared<SymbolTable>();
    RETURN_IF_ERROR(layer.AddWithNames(side[i].entries, Side::kExport, *table));
    binaries[i].binary.table = table;
  }
  return OkStatus();
}

// Whether all are still to be read, and from that layer.
bool AreNumberedIn(size_t layer, std::span<const ComparedBinary> binaries,
                   const NumberedSide& side) {
  return std::ranges::none_of(binaries,
                              [](const auto& one) { return one.binary.table != nullptr; }) &&
         std::ranges::count(side, layer, &NumberedSymbols::layer) == std::ssize(side);
}

}  // namespace

StatusOr<uint64_t> ReadDifferingExports(Index& index, std::span<ComparedBinary> before,
                                        std::span<ComparedBinary> after,
                                        std::string_view kept_prefix) {
  ASSIGN_OR_RETURN(NumberedSide olds, ReadNumbered(index, before));
  ASSIGN_OR_RETURN(NumberedSide news, ReadNumbered(index, after));
  uint64_t left_out = 0;
  if (!olds.empty() && AreNumberedIn(olds[0].layer, before, olds) &&
      AreNumberedIn(olds[0].layer, after, news)) {
    IdSet wanted = DifferingNames(before, olds, after, news);
    db::Reader& layer = index.catalog()->reader().readers()[olds[0].layer];
    RETURN_IF_ERROR(layer.ForEachNameFrom(kept_prefix, [&](db::NumberedName name) {
      const bool is_kept = name.text.starts_with(kept_prefix);
      if (is_kept) wanted.Add(name.id);
      return is_kept;
    }));
    left_out = CountOthers(olds, wanted);
    for (NumberedSide* side : {&olds, &news}) {
      for (NumberedSymbols& symbols : *side)
        std::erase_if(symbols.entries, [&](const db::Entry& one) { return !wanted.Has(one.name); });
    }
  }
  RETURN_IF_ERROR(AttachTables(index, olds, before));
  RETURN_IF_ERROR(AttachTables(index, news, after));
  return left_out;
}

}  // namespace symdb
