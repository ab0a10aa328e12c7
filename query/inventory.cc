#include "query/inventory.h"

#include <numeric>

#include <set>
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

// "pytorch-scatter" for "torch_scatter". The shortest come first.
StatusOr<std::vector<std::string>> SimilarPackages(db::JointReader& reader, std::string_view name) {
  constexpr size_t kMostSimilar = 8;
  constexpr size_t kShortestPart = 4;
  const auto squeezed = [](std::string_view text) {
    return ReplaceAll(NormalizeName(text), "-", "");
  };
  const std::string wanted = squeezed(name);
  std::set<std::pair<size_t, std::string>> found;
  for (db::PackageKey from; wanted.size() > 2 && !reader.is_remote();) {
    ASSIGN_OR_RETURN(const std::optional<db::PackageKey> key, reader.NextPackage(from));
    if (!key) break;
    const std::string other = key->substr(1);
    // People know torch as pytorch.
    const bool is_part = other.size() >= kShortestPart && 2 * other.size() > wanted.size() &&
                         Contains(wanted, squeezed(other));
    if ((is_part || Contains(squeezed(other), wanted)) && other != NormalizeName(name))
      found.emplace(other.size(), other);
    if (found.size() > kMostSimilar) found.erase(std::prev(found.end()));
    from = *key + '\1';
  }
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const auto& [size, other] : found) names.push_back(other);
  return names;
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
  if (filter.packages.size() == 1 && !result.searched.unknown_packages.empty()) {
    ASSIGN_OR_RETURN(result.similar, SimilarPackages(catalog.reader(), filter.packages[0].name));
  }
  if (page.after.empty() && result.searched.filters.empty() && result.searched.exact) {
    result.paging.total = result.searched.artifacts;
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
