// Lets a filter pass over packages without reading them.
//
// `who-exports malloc --arch aarch64` may meet 20,000 packages that have only x86_64 builds. A
// facet is a platform, a kind of binary or a version of Python, and the index lists under each the
// packages that have it, in the order of a name's rows. So a lookup can leap to the next package
// that may pass. A package may stay listed after it has lost a facet, and is then read for nothing.
#pragma once

#include <map>

#include "db/batch.h"
#include "db/joint_reader.h"

namespace symdb::db {

// A bit for each facet.
using Facets = uint64_t;

Facets FacetOf(BinaryKind kind);
Facets FacetsOf(const Roster& roster);
Facets EveryKindOfBinary();

void ListUnder(Facets facets, std::string_view package, Batch& batch);
void Unlist(std::string_view package, Batch& batch);
StatusOr<bool> IsListedUnder(Facets facets, std::string_view package, const Store& store);

// Format 1 has no lists. Its next commit makes them all.
StatusOr<bool> HasFacetLists(const Store& store);
StatusOr<bool> HasFacetLists(JointReader& reader);  // In every layer.

// The store must have the lists, and outlive it.
class FacetWalk {
 public:
  FacetWalk(const Store& store, const Filter& filter);

  // The first package from `from` on that the filter may let through. `from` must not decrease.
  StatusOr<std::optional<PackageKey>> Next(PackageKey from);

 private:
  StatusOr<std::optional<std::string_view>> NextUnder(int facet, std::string_view from);
  StatusOr<std::optional<PackageKey>> NextUnderAny(Facets facets, std::string_view from);

  const Store& store_;
  std::vector<Facets> conditions_;  // A package needs one facet of each.
  std::map<int, Cursor> cursors_;
};

// The same over every layer.
class JointFacetWalk {
 public:
  JointFacetWalk(JointReader& reader, const Filter& filter);

  StatusOr<std::optional<PackageKey>> Next(const PackageKey& from);

 private:
  struct Layer {
    FacetWalk walk;
    std::optional<PackageKey> next;  // The last that it gave.
    bool is_done = false;
  };
  std::vector<Layer> layers_;
};

}  // namespace symdb::db
