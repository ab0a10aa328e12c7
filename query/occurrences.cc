#include "query/occurrences.h"

#include <algorithm>

#include "query/pager.h"

namespace symdb {
namespace {

uint64_t CountArtifacts(const PackageView& package, std::span<const Hit> hits) {
  std::vector<bool> seen(package.artifacts.size());
  uint64_t count = 0;
  for (const Hit& hit : hits) {
    count += uint64_t{!seen[hit.artifact]};
    seen[hit.artifact] = true;
  }
  return count;
}

}  // namespace

StatusOr<Occurrences> FindOccurrences(Catalog& catalog, const SymbolSpec& symbol, Side side,
                                      const Filter& filter, const Page& page) {
  ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
  Occurrences found;
  HitFinder finder(catalog, symbol, side, filter);
  RETURN_IF_ERROR(finder.ForEachPackage(
      pager.first_package(), [&](const HitFinder::Package& next) -> StatusOr<bool> {
        if (!pager.WantsMore(next.cost)) return false;
        ASSIGN_OR_RETURN(const Selection selection, catalog.Select(next.key, filter));
        const PackageView& package = *selection.package;
        ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(selection));
        found.artifacts += CountArtifacts(package, hits);
        const Pager::Slice slice = pager.Take(next.key, hits.size());
        if (slice.empty() && (!hits.empty() || filter.packages.empty())) {
          found.more_packages = found.more_packages || !hits.empty();
          return true;
        }
        std::sort(hits.begin(), hits.end(),
                  [&](const Hit& a, const Hit& b) { return HitBefore(package, a, b); });
        if (found.matches.empty()) found.matches.reserve(slice.end - slice.begin);
        for (uint64_t i = slice.begin; i < slice.end; ++i) {
          found.matches.push_back(MakeMatch(package, hits[i], side));
        }
        SummarizeHits(selection, hits, side, filter, found.availability);
        return true;
      }));
  found.paging = pager.paging();
  found.more_packages = found.more_packages || !found.paging.exact;
  return found;
}

StatusOr<bool> Occurs(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter,
                      bool markers) {
  bool occurs = false;
  HitFinder finder(catalog, symbol, side, filter);
  RETURN_IF_ERROR(finder.ForEachPackage("", [&](const HitFinder::Package& next) -> StatusOr<bool> {
    ASSIGN_OR_RETURN(const Selection selection, catalog.Select(next.key, filter));
    ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(selection));
    occurs = std::ranges::any_of(
        hits, [markers](const Hit& hit) { return markers || !hit.attributes.traits.version_node; });
    return !occurs;
  }));
  return occurs;
}

}  // namespace symdb
