// What takes a resolver's place where there is none: a choice among the indexed builds.
//
// It tries each package's builds from the newest down, and goes back when a requirement cannot be
// met. It chooses the named packages and their indexed requirements, and leaves the rest, such as
// the NVIDIA libraries that a torch pins, to the installer.
#pragma once

#include "core/results/pick.h"
#include "diagnose/pick/candidates.h"

namespace symdb::pick {

struct IndexedSolution {
  std::optional<Lock> lock;
  PickResult::Conflict conflict;  // If there is no lock. May be empty.
};

StatusOr<IndexedSolution> ResolveAmongIndexed(const ResolverQuestion& question, Ecosystem ecosystem,
                                              const Environment& target, Candidates& candidates);

}  // namespace symdb::pick
