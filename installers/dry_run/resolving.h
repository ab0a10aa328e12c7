// Asks uv, pip or micromamba for the newest set of packages that meets some requirements. As in
// dry_run.h, no package's code runs.
#pragma once

#include "installers/dry_run/dry_run.h"
#include "installers/locks/resolver.h"

namespace symdb {

struct NamedResolver {
  std::string program;  // Such as "uv".
  Resolver resolve;
};

// It chooses for the run's environment, which must outlive it. Of the run's installation only the
// ecosystem counts. NotFound if there is no such program.
StatusOr<NamedResolver> FindResolver(DryRun run);

}  // namespace symdb
