// Which builds of a provider each build of a consumer can load with, and which it was made for.
#pragma once

#include "core/records/filter.h"
#include "core/results/compat.h"
#include "query/index.h"

namespace symdb {

struct CompatQuestion {
  PackageSpec consumer;
  const Artifact* file = nullptr;  // In place of `consumer`. Its binaries have their tables.
  PackageSpec provider;
  Filter filter;
  uint64_t explained = 0;           // How many missing symbols get their relatives; 0 for all.
  uint64_t most_cells = 4'000'000;  // As in MatrixQuestion.
  bool checks_order = false;        // Whether it is an error if the two seem to be swapped.
};

StatusOr<CompatResult> Compat(Index& index, const CompatQuestion& question);

}  // namespace symdb
