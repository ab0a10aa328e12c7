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

std::span<Hit> HitsThatCount(const PackageView& package, std::span<Hit> hits,
                             const ReleaseTest& counts) {
  const auto dropped = std::ranges::remove_if(hits, [&](const Hit& hit) {
    return !counts(db::EcosystemOf(package.key), package.ReleaseOf(hit.artifact), hit.platform);
  });
  return hits.first(hits.size() - dropped.size());
}

// A hit is large, and few have the same family and artifact. So numbers are sorted, and then each
// hit moves once.
void SortHits(const PackageView& package, std::span<Hit> hits) {
  std::vector<std::pair<uint64_t, size_t>> order;
  order.reserve(hits.size());
  for (const Hit& hit : hits)
    order.emplace_back(uint64_t{package.family_ranks[hit.family]} << 32 | hit.artifact,
                       order.size());
  std::ranges::sort(order, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first
                              : HitBefore(package, hits[a.second], hits[b.second]);
  });
  for (size_t first = 0; first < hits.size(); ++first) {
    size_t place = first;
    while (order[place].second != first) {
      std::swap(hits[place], hits[order[place].second]);
      place = std::exchange(order[place].second, place);
    }
    order[place].second = place;
  }
}

}  // namespace

StatusOr<Occurrences> FindOccurrences(Catalog& catalog, const SymbolSpec& symbol, Side side,
                                      const Filter& filter, const Page& page,
                                      const ReleaseTest& counts) {
  ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
  Occurrences found;
  HitFinder finder(catalog, symbol, side, filter);
  RETURN_IF_ERROR(finder.ForEachPackage(
      pager.first_package(), [&](const HitFinder::Package& next) -> StatusOr<bool> {
        if (!counts && !pager.WantsMore(next.cost)) return false;
        ASSIGN_OR_RETURN(const Selection selection,
                         catalog.Select(next.key, filter, Catalog::Records::kOnDemand));
        PackageView& package = *selection.package;
        ASSIGN_OR_RETURN(std::span<Hit> hits, finder.Hits(selection));
        if (counts) hits = HitsThatCount(package, hits, counts);
        found.artifacts += CountArtifacts(package, hits);
        const Pager::Slice slice = pager.Take(next.key, hits.size());
        if (!counts && slice.empty() && (!hits.empty() || filter.packages.empty())) {
          found.more_packages = found.more_packages || !hits.empty();
          return true;
        }
        SortHits(package, hits);
        if (found.matches.empty()) found.matches.reserve(slice.end - slice.begin);
        for (uint64_t i = slice.begin; i < slice.end; ++i) {
          RETURN_IF_ERROR(catalog.Read(package, hits[i].artifact));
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
    ASSIGN_OR_RETURN(const Selection selection,
                     catalog.Select(next.key, filter, Catalog::Records::kOnDemand));
    ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(selection));
    occurs = std::ranges::any_of(
        hits, [markers](const Hit& hit) { return markers || !hit.attributes.traits.version_node; });
    return !occurs;
  }));
  return occurs;
}

}  // namespace symdb
