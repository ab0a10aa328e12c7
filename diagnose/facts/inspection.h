#pragma once

#include "diagnose/environment/ownership.h"
#include "query/index.h"

namespace symdb {

// An environment under inspection, with all that can tell about it.
struct Inspection {
  Tree& tree;
  Environment& environment;
  const Ownership& owners;
  Index& index;

  Filter SamePlatform() const {
    return {.os = environment.host.platform.os, .arch = environment.host.platform.arch};
  }
};

}  // namespace symdb
