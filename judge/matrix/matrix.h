// Many builds of consumers against many of a provider, for `compat`, `impact`, `diff` and `check`
// of a package.
//
// The loader model would read each table whole, for each pair. This reads single names instead.
// bench/families.py holds it to the model and to the real loader.
#pragma once

#include "judge/matrix/builds.h"

namespace symdb::matrix {

struct MatrixQuestion {
  std::vector<BuildView> consumers;
  std::vector<BuildView> providers;
  // Other builds of the provider, which show whose a library or a symbol is. It may repeat those
  // above.
  std::vector<BuildView> other_providers;
  std::optional<PythonVersion> python;
  bool asks_made_for = false;
  // Whether to leave out the names that none of `providers` has, and so tell none from another.
  bool compares_providers = false;
  bool lists_missing = true;        // Otherwise a cell has only its state, which is faster to tell.
  uint64_t most_cells = 4'000'000;  // A symbol that a cell misses counts as a tenth of one.
};

// No missing symbol gets its relatives.
StatusOr<CompatResult> FillMatrix(Index& index, MatrixQuestion question);

// Every indexed build of the package, on the platforms that the filter allows.
StatusOr<std::vector<BuildView>> AllBuildsOf(Index& index, const ArtifactInfo& package,
                                             const Filter& filter);

}  // namespace symdb::matrix
