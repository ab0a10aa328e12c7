// Which builds of a provider each build of a consumer can load with.
//
// ELF does not say which library an import is expected from. Here an import is the provider's if a
// build of the provider exports it, or else if it is in a namespace of the provider's and no other
// needed library is known to have it. A build must have those in the libraries that the consumer
// links, or in what these link in turn.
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
