#include "query/inventory.h"

#include <numeric>

#include "query/pager.h"
#include "query/tables.h"

namespace symdb {
namespace {

// With --kind, only those that have such a binary.
StatusOr<std::vector<uint32_t>> ListedRanks(Catalog& catalog, const Selection& selection,
                                            const Filter& filter) {
  if (!filter.kind) return selection.Ranks();
  ASSIGN_OR_RETURN(const std::vector<TableRef> tables, FindTables(catalog, selection, filter));
  Selection narrowed{selection.package, std::vector<bool>(selection.chosen.size())};
  for (const TableRef& table : tables) narrowed.chosen[table.artifact] = true;
  return narrowed.Ranks();
}

}  // namespace

StatusOr<ArtifactsResult> ListArtifacts(Catalog& catalog, bool with_contents, const Filter& filter,
                                        const Page& page) {
  ASSIGN_OR_RETURN(Pager pager, Pager::Start(page));
  ArtifactsResult result{.with_contents = with_contents};
  RETURN_IF_ERROR(catalog.ForEachPackage(
      filter, pager.first_package(), [&](const Selection& selection) -> StatusOr<bool> {
        if (!pager.WantsMore(1)) return false;
        const PackageView& package = *selection.package;
        ASSIGN_OR_RETURN(const std::vector<uint32_t> ranks,
                         ListedRanks(catalog, selection, filter));
        const Pager::Slice slice = pager.Take(package.key, ranks.size());
        for (uint64_t i = slice.begin; i < slice.end; ++i) {
          Artifact& artifact =
              result.artifacts.emplace_back(Artifact{*package.artifacts[ranks[i]], {}});
          if (!with_contents) continue;
          ASSIGN_OR_RETURN(artifact.contents, catalog.reader().ReadContents(package.Ref(ranks[i])));
          std::erase_if(artifact.contents.binaries,
                        [&](const Binary& binary) { return !filter.Allows(binary); });
        }
        return true;
      }));
  result.paging = pager.paging();
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  if (page.after.empty() && result.searched.filters.empty()) {
    result.paging.total = result.searched.totals.artifacts;
    result.paging.exact = true;
  }
  return result;
}

StatsResult Stats(const db::Generation& generation) {
  const std::vector<uint64_t> runs = generation.store->RunSizes();
  return {.folder = generation.index_folder,
          .format = generation.format,
          .generation = generation.meta.generation,
          .bytes = std::accumulate(runs.begin(), runs.end(), uint64_t{0}),
          .sorted_runs = runs.size(),
          .totals = generation.meta.totals};
}

}  // namespace symdb
