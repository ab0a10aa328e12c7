#pragma once

#include <span>

#include "db/coding.h"
#include "query/catalog.h"

namespace symdb {

// One symbol in one binary of a package, before any text is copied.
struct Hit {
  uint32_t family;
  uint32_t artifact;  // Its rank.
  const db::Placement* placement;
  SymbolAttributes attributes;
  Platform platform;
  std::string_view name;
};

inline StatusOr<uint32_t> RankOf(const PackageView& package, const db::Placement& placement) {
  const std::optional<uint32_t> rank = package.RankOf(placement.artifact);
  if (!rank) return db::IndexDamaged("a table belongs to no artifact");
  return *rank;
}

// The hit's artifact must have been read.
inline Match MakeMatch(const PackageView& package, const Hit& hit, Side side) {
  return {.artifact = package.artifacts[hit.artifact],
          .platform = hit.platform,
          .kind = hit.placement->kind,
          .side = side,
          .path = hit.placement->path,
          .name = std::string(hit.name),
          .version = std::string(hit.attributes.version),
          .origin = std::string(hit.attributes.origin),
          .traits = hit.attributes.traits};
}

// By family, version and path.
inline bool HitBefore(const PackageView& package, const Hit& a, const Hit& b) {
  if (a.family != b.family) return package.family_ranks[a.family] < package.family_ranks[b.family];
  const auto rest = [](const Hit& hit) {
    return std::tie(hit.artifact, hit.placement->path, hit.name, hit.attributes.origin,
                    hit.attributes.version, hit.attributes.traits);
  };
  return rest(a) < rest(b);
}

// Calls `visit` for each platform of the selected artifacts, with those that install there.
using PlatformVisitor = std::function<void(Platform, std::span<const uint32_t> ranks)>;
void ForEachPlatform(const Selection& selection, const Filter& filter,
                     const PlatformVisitor& visit);

// Appends, for each platform of the selected artifacts, which versions have `hits` (sorted).
void SummarizeHits(const Selection& selection, std::span<const Hit> hits, Side side,
                   const Filter& filter, std::vector<Availability>& out);

}  // namespace symdb
