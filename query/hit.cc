#include "query/hit.h"

#include <algorithm>
#include "absl/container/flat_hash_set.h"
#include "core/base/add_once.h"

namespace symdb {
namespace {

void SummarizePlatform(const PackageView& package, std::span<const uint32_t> ranks,
                       Platform platform, std::span<const Hit> hits, Side side,
                       const Filter& filter, std::vector<Availability>& out) {
  // Only ELF archives are read.
  const bool unread = filter.kind == BinaryKind::kStatic && platform.os != Os::kLinux;
  const auto here = [&](const Hit& hit) {
    return hit.platform == platform && hit.artifact >= ranks.front() &&
           hit.artifact <= ranks.back();
  };
  std::vector<bool> has(package.artifacts.size());
  for (const Hit& hit : hits) {
    if (here(hit)) has[hit.artifact] = true;
  }

  Availability& summary = out.emplace_back(
      Availability{db::EcosystemOf(package.key), package.ReleaseOf(ranks.front()).name, platform});
  std::vector<uint32_t> version_of(package.artifacts.size());
  std::optional<uint32_t> release;
  for (const uint32_t rank : ranks) {
    if (std::exchange(release, package.release_of[rank]) != package.release_of[rank])
      summary.versions.push_back({package.ReleaseOf(rank).version});
    version_of[rank] = static_cast<uint32_t>(summary.versions.size() - 1);
    VersionStatus& status = summary.versions.back();
    ++status.builds;
    if (has[rank]) {
      ++status.with;
    } else if (package.Outline(rank).unreadable_count > 0 || unread) {
      ++status.unsure;
    }
  }

  absl::flat_hash_set<std::tuple<uint32_t, BinaryKind, std::string_view>> paths;
  const SymbolAttributes* attributes = nullptr;
  std::optional<uint32_t> family;
  size_t family_start = 0;
  for (const Hit& hit : hits) {
    if (!here(hit)) continue;
    if (std::exchange(family, hit.family) != hit.family) family_start = summary.places.size();
    auto place = std::find_if(
        summary.places.begin() + static_cast<ptrdiff_t>(family_start), summary.places.end(),
        [&](const Place& other) { return other.kind == hit.placement->kind; });
    if (place == summary.places.end())
      place = summary.places.insert(place, {.kind = hit.placement->kind});
    const std::string& path = hit.placement->path;
    if ((place->paths.empty() || place->paths.back() != path) &&
        paths.emplace(hit.family, place->kind, path).second)
      place->paths.push_back(path);
    if (place->versions.empty() || place->versions.back() != version_of[hit.artifact])
      place->versions.push_back(version_of[hit.artifact]);
    if (attributes == nullptr || *attributes != hit.attributes)
      AddOnce(summary.symbol_versions, VersionSuffix(hit.attributes, side));
    attributes = &hit.attributes;
  }
}

}  // namespace

void ForEachPlatform(const Selection& selection, const Filter& filter,
                     const PlatformVisitor& visit) {
  const PackageView& package = *selection.package;
  const std::vector<uint32_t> all = selection.Ranks();
  // conda's "a_b" and "a-b" are two packages under one key.
  for (auto begin = all.begin(), end = begin; begin != all.end(); begin = end) {
    std::vector<Platform> platforms;
    std::vector<bool> seen(package.roster.outlines.size());
    for (; end != all.end(); ++end) {
      const uint32_t outline = package.roster.outline_of[*end];
      if (seen[outline]) continue;
      if (package.Outline(*end).name != package.Outline(*begin).name) break;
      seen[outline] = true;
      for (const Platform platform : package.Outline(*end).platforms) {
        if (filter.Allows(platform)) AddOnce(platforms, platform);
      }
    }
    std::ranges::sort(platforms);
    for (const Platform platform : platforms) {
      std::vector<uint32_t> ranks;
      ranks.reserve(end - begin);
      std::copy_if(begin, end, std::back_inserter(ranks), [&](uint32_t rank) {
        const ArtifactInfo& artifact = package.Outline(rank);
        return artifact.portable || std::ranges::count(artifact.platforms, platform) > 0;
      });
      visit(platform, ranks);
    }
  }
}

void SummarizeHits(const Selection& selection, std::span<const Hit> hits, Side side,
                   const Filter& filter, std::vector<Availability>& out) {
  ForEachPlatform(selection, filter, [&](Platform platform, std::span<const uint32_t> ranks) {
    SummarizePlatform(*selection.package, ranks, platform, hits, side, filter, out);
  });
}

}  // namespace symdb
