#pragma once

#include "judge/environment/export_search.h"
#include "judge/environment/ownership.h"
#include "judge/environment/solver.h"
#include "query/index.h"

namespace symdb {

// An environment under inspection, with all that can tell about it.
struct Inspection {
  Tree& tree;
  Environment& environment;
  const Ownership& owners;
  Index& index;
  Solver& solver;
  ExportSearch& own_libraries;
  ExportSearch& system_libraries;

  Filter SamePlatform() const {
    return {.os = environment.host.platform.os, .arch = environment.host.platform.arch};
  }
};

}  // namespace symdb
