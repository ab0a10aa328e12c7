// Who breaks if this is released: compat's question, put to every package that links the provider.
#pragma once

#include "core/records/filter.h"
#include "core/results/impact.h"
#include "query/index.h"

namespace symdb {

// `spec` must name one version. `file` takes its place unless it is null; its binaries have their
// tables.
StatusOr<ImpactResult> Impact(Index& index, const PackageSpec& spec, const Artifact* file,
                              const Filter& filter);

}  // namespace symdb
