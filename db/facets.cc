#include "db/facets.h"

#include <bit>

#include "db/keys.h"

namespace symdb::db {
namespace {

// The platforms come first, two for each system.
constexpr int kFirstKindFacet = 6;
constexpr int kFirstPythonFacet = 9;  // Python 3.0.
constexpr int kFacetCount = 41;
constexpr uint64_t kMinorsWithFacets = kFacetCount - kFirstPythonFacet;

Facets Bit(uint64_t facet) { return Facets{1} << facet; }

Facets PlatformFacets(const Filter& filter) {
  Facets facets = 0;
  for (int facet = 0; facet < kFirstKindFacet; ++facet) {
    if (filter.Allows(Platform{static_cast<Os>(facet / 2), static_cast<Arch>(facet % 2)}))
      facets |= Bit(facet);
  }
  return facets;
}

}  // namespace

Facets FacetOf(BinaryKind kind) { return Bit(kFirstKindFacet + static_cast<int>(kind)); }
Facets EveryKindOfBinary() { return Bit(kFirstPythonFacet) - Bit(kFirstKindFacet); }

Facets FacetsOf(const Roster& roster) {
  Facets facets = 0;
  for (const Outline& outline : roster.outlines) {
    if (outline.portable) facets |= PlatformFacets({});
    for (const Platform platform : outline.platforms)
      facets |= PlatformFacets({.os = platform.os, .arch = platform.arch});
    for (uint64_t minor = 0; minor < kMinorsWithFacets; ++minor) {
      const Facets facet = Bit(kFirstPythonFacet + minor);
      if ((facets & facet) == 0 && SupportsPython(outline, 3, minor)) facets |= facet;
    }
  }
  return facets;
}

void ListUnder(Facets facets, std::string_view package, Batch& batch) {
  for (; facets != 0; facets &= facets - 1)
    batch.Put(keys::Facet(std::countr_zero(facets), package), "");
}

void Unlist(std::string_view package, Batch& batch) {
  for (int facet = 0; facet < kFacetCount; ++facet) batch.Delete(keys::Facet(facet, package));
}

StatusOr<bool> IsListedUnder(Facets facets, std::string_view package, const Store& store) {
  std::string unused;
  for (; facets != 0; facets &= facets - 1) {
    ASSIGN_OR_RETURN(const bool listed,
                     store.Get(keys::Facet(std::countr_zero(facets), package), unused));
    if (!listed) return false;
  }
  return true;
}

StatusOr<bool> HasFacetLists(const Store& store) {
  std::string unused;
  return store.Get(keys::kFacets, unused);
}

FacetWalk::FacetWalk(const Store& store, const Filter& filter) : store_(store) {
  if (filter.os || filter.arch) conditions_.push_back(PlatformFacets(filter));
  if (filter.kind) conditions_.push_back(FacetOf(*filter.kind));
  if (filter.python && filter.python->major == 3 && filter.python->minor < kMinorsWithFacets)
    conditions_.push_back(Bit(kFirstPythonFacet + filter.python->minor));
}

StatusOr<std::optional<std::string_view>> FacetWalk::NextUnder(int facet, std::string_view from) {
  constexpr int kStepsForOneSeek = 8;
  const std::string prefix = keys::Facet(facet, "");
  const auto [entry, is_new] = cursors_.try_emplace(facet);
  Cursor& cursor = entry->second;
  if (is_new) {
    cursor = store_.NewCursor();
    cursor.Seek(keys::Facet(facet, from));
  }
  for (int steps = 0; cursor.Within(prefix); ++steps) {
    const std::string_view package = cursor.key().substr(prefix.size());
    if (package >= from) return std::optional(package);
    steps < kStepsForOneSeek ? cursor.Next() : cursor.Seek(keys::Facet(facet, from));
  }
  RETURN_IF_ERROR(cursor.status());
  return std::optional<std::string_view>();
}

StatusOr<std::optional<PackageKey>> FacetWalk::NextUnderAny(Facets facets, std::string_view from) {
  std::optional<PackageKey> first;
  for (; facets != 0; facets &= facets - 1) {
    ASSIGN_OR_RETURN(const std::optional<std::string_view> next,
                     NextUnder(std::countr_zero(facets), from));
    if (next && (!first || *next < *first)) first = *next;
  }
  return first;
}

StatusOr<std::optional<PackageKey>> FacetWalk::Next(PackageKey from) {
  for (size_t agreed = 0, i = 0; agreed < conditions_.size(); i = (i + 1) % conditions_.size()) {
    ASSIGN_OR_RETURN(std::optional<PackageKey> next, NextUnderAny(conditions_[i], from));
    if (!next) return next;
    agreed = *next == from ? agreed + 1 : 1;
    from = *std::move(next);
  }
  return std::optional(std::move(from));
}

StatusOr<bool> HasFacetLists(JointReader& reader) {
  for (const Reader& layer : reader.readers()) {
    ASSIGN_OR_RETURN(const bool has_lists, HasFacetLists(layer.store()));
    if (!has_lists) return false;
  }
  return true;
}

JointFacetWalk::JointFacetWalk(JointReader& reader, const Filter& filter) {
  layers_.reserve(reader.readers().size());
  for (const Reader& layer : reader.readers())
    layers_.push_back({FacetWalk(layer.store(), filter)});
}

StatusOr<std::optional<PackageKey>> JointFacetWalk::Next(const PackageKey& from) {
  std::optional<PackageKey> first;
  for (Layer& layer : layers_) {
    if (!layer.is_done && (!layer.next || *layer.next < from)) {
      ASSIGN_OR_RETURN(layer.next, layer.walk.Next(from));
      layer.is_done = !layer.next;
    }
    if (layer.next && (!first || *layer.next < *first)) first = layer.next;
  }
  return first;
}

}  // namespace symdb::db
