// Which builds of a provider each build of a consumer can load with.
//
// A build must have each import that is the provider's (compat_providers.h) in the libraries that
// the consumer links, or in what these link in turn.
#pragma once

#include "core/records/filter.h"
#include "core/results/compat.h"

namespace symdb {

class Catalog;

struct CompatQuestion {
  PackageSpec consumer;
  const Artifact* file = nullptr;  // In place of `consumer`. Its binaries have their tables.
  PackageSpec provider;
  Filter filter;
  uint64_t explained = 0;           // How many missing symbols get their relatives; 0 for all.
  uint64_t most_cells = 4'000'000;  // A symbol that a cell misses counts as a tenth of one.
};

StatusOr<CompatResult> Compat(Catalog& catalog, const CompatQuestion& question);

}  // namespace symdb
