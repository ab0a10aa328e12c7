#include "query/occurrences.h"

#include <algorithm>
#include <bit>

#include "query/hit.h"
#include "query/pager.h"

namespace symdb {
namespace {

// Walks the packages that have a name, and turns their rows into hits.
class HitFinder {
 public:
  HitFinder(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter)
      : catalog_(catalog), symbol_(symbol), side_(side), filter_(filter) {}

  // A package that the filter names is visited even if it lacks the name.
  Status ForEachPackage(const db::PackageKey& first, const db::Reader::RowVisitor& visit) {
    db::Reader& reader = catalog_.reader();
    if (filter_.packages.empty()) {
      const std::optional<Ecosystem> only = filter_.ecosystem;
      return reader.ForEachRow(symbol_.name, side_,
                               only ? std::max(first, db::MakePackageKey(*only, "")) : first,
                               [&](const db::PackageRows& rows) -> StatusOr<bool> {
                                 if (only && db::EcosystemOf(rows.package) != *only) return false;
                                 return visit(rows);
                               });
    }
    return catalog_.ForEachPackage(
        filter_, first, [&](const Selection& selection) -> StatusOr<bool> {
          db::PackageRows own{selection.package->key};
          RETURN_IF_ERROR(reader.ForEachRow(symbol_.name, side_, own.package,
                                            [&own](const db::PackageRows& rows) {
                                              if (rows.package == own.package) own = rows;
                                              return false;
                                            }));
          return visit(own);
        });
  }

  // Valid until the next call.
  StatusOr<std::span<Hit>> Hits(const Selection& selection, const db::PackageRows& rows) {
    hits_.clear();
    const std::vector<db::Family>& families = selection.package->directory.families;
    for (const uint32_t family : rows.families) {
      if (family >= families.size()) return db::IndexDamaged("a name belongs to no family");
      if (!filter_.Allows(families[family].platform)) continue;
      for (uint32_t band = 0; band < families[family].band_count(); ++band) {
        RETURN_IF_ERROR(AddBand(selection, {rows.package, family, band, side_}, rows.name));
      }
    }
    return std::span(hits_);
  }

 private:
  Status AddBand(const Selection& selection, const db::BandRef& ref, db::NameId name) {
    entries_.clear();
    RETURN_IF_ERROR(catalog_.reader().ReadEntries(ref, name, arena_, entries_));
    for (const db::Entry& entry : entries_) {
      if (!symbol_.Allows(entry.attributes, side_)) continue;
      ASSIGN_OR_RETURN(const db::Band* band,
                       catalog_.Band(*selection.package, ref.family, ref.band));
      if (static_cast<size_t>(std::bit_width(entry.tables)) > band->tables.size()) {
        return db::IndexDamaged("a symbol belongs to no table");
      }
      for (uint64_t bits = entry.tables; bits != 0; bits &= bits - 1) {
        for (const db::Placement& placement : band->tables[std::countr_zero(bits)].placements) {
          ASSIGN_OR_RETURN(const uint32_t rank, RankOf(*selection.package, placement));
          if (selection.chosen[rank] && filter_.Allows(placement.kind)) {
            hits_.push_back({ref.family, rank, &placement, entry.attributes});
          }
        }
      }
    }
    return OkStatus();
  }

  Catalog& catalog_;
  const SymbolSpec& symbol_;
  const Side side_;
  const Filter& filter_;
  Arena arena_;
  std::vector<db::Entry> entries_;
  std::vector<Hit> hits_;
};

uint64_t CountArtifacts(const PackageView& package, std::span<const Hit> hits) {
  std::vector<bool> seen(package.artifacts.size());
  for (const Hit& hit : hits) seen[hit.artifact] = true;
  return std::count(seen.begin(), seen.end(), true);
}

}  // namespace

SymbolSpec SymbolSpec::Parse(std::string_view text) {
  const size_t at = text.find('@', 1);
  if (at == std::string_view::npos) return {std::string(text)};
  std::string_view version = text.substr(at + 1);
  const bool default_only = ConsumePrefix(version, "@");
  return {std::string(text.substr(0, at)), std::string(version), default_only};
}

bool SymbolSpec::Allows(const SymbolAttributes& attributes, Side side) const {
  if (!version) return true;
  return attributes.version == *version &&
         !(default_only && side == Side::kExport && attributes.traits.hidden_version);
}

StatusOr<Occurrences> FindOccurrences(Catalog& catalog, const SymbolSpec& symbol, Side side,
                                      const Filter& filter, const Page& page) {
  ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
  Occurrences found;
  HitFinder finder(catalog, symbol, side, filter);
  RETURN_IF_ERROR(finder.ForEachPackage(
      pager.first_package(), [&](const db::PackageRows& rows) -> StatusOr<bool> {
        if (!pager.WantsMore(1 + rows.families.size())) return false;
        ASSIGN_OR_RETURN(const Selection selection, catalog.Select(rows.package, filter));
        const PackageView& package = *selection.package;
        ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(selection, rows));
        found.artifacts += CountArtifacts(package, hits);
        const Pager::Slice slice = pager.Take(rows.package, hits.size());
        if (slice.empty() && (!hits.empty() || filter.packages.empty())) {
          found.more_packages = found.more_packages || !hits.empty();
          return true;
        }
        std::sort(hits.begin(), hits.end(),
                  [&](const Hit& a, const Hit& b) { return HitBefore(package, a, b); });
        for (uint64_t i = slice.begin; i < slice.end; ++i) {
          found.matches.push_back(MakeMatch(package, hits[i], symbol.name, side));
        }
        SummarizeHits(selection, hits, side, filter, found.availability);
        return true;
      }));
  found.paging = pager.paging();
  found.more_packages = found.more_packages || !found.paging.exact;
  return found;
}

StatusOr<bool> Occurs(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter) {
  bool occurs = false;
  HitFinder finder(catalog, symbol, side, filter);
  RETURN_IF_ERROR(finder.ForEachPackage("", [&](const db::PackageRows& rows) -> StatusOr<bool> {
    ASSIGN_OR_RETURN(const Selection selection, catalog.Select(rows.package, filter));
    ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(selection, rows));
    occurs = !hits.empty();
    return !occurs;
  }));
  return occurs;
}

}  // namespace symdb
