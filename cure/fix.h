// `symdb fix`, as a list of steps:
//
//   import in a child -> diagnose -> try cures in a copy -> ask -> apply -> import again
#pragma once

#include "cure/search.h"
#include "judge/environment/environment_tree.h"

namespace symdb::cure {

struct FixRequest {
  Test test;                // If it is empty, the environment's own packages are imported.
  bool is_allowed = false;  // It need not ask.
  bool is_dry_run = false;
  SearchLimits limits;
  uint64_t test_seconds = 0;
};

StatusOr<FixResult> FixEnvironment(EnvironmentTree& opened, const FixRequest& request,
                                   Sources& sources, const DiagnoseFailure& diagnose,
                                   Console& console);

}  // namespace symdb::cure
