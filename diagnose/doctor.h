// What will fail to load in an environment, why, and the fix.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/results/diagnosis.h"
#include "judge/environment/environment_tree.h"
#include "judge/environment/importer.h"
#include "judge/environment/solver.h"
#include "judge/loader/graph.h"
#include "query/index.h"

namespace symdb {

struct DoctorOptions {
  std::vector<std::string> files;  // To load in place of all the modules, as the user names them.
  bool list_libraries = false;
  std::vector<std::string> imports;  // Only what importing these modules loads counts.
  // If set, only the failures that it accepts count, and they count even in an optional part.
  std::function<bool(const Attempt&, const LoadFailure&)> concerns;
  // If set, a cause that several files share is told of one that it accepts.
  std::function<bool(const Attempt&)> leads;
  bool tries_fixes = true;  // Otherwise a finding gets only advice.
};

StatusOr<Diagnosis> Examine(EnvironmentTree& opened, Index& index, Solver& solver,
                            const DoctorOptions& options);

}  // namespace symdb
