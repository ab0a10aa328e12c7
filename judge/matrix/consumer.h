// A consumer's binaries, in the groups that the loader takes together.
#pragma once

#include "judge/matrix/builds.h"

namespace symdb::matrix {

// A module or a plug-in, with the libraries of its own package that it loads.
struct LoadGroup {
  std::vector<const Library*> libraries;
  // The names that those need, and that the package does not have.
  std::vector<std::string> outside_needs;
  Libc libc = Libc::kGlibc;
};

std::vector<LoadGroup> LoadGroupsOf(const BuildView& consumer);

// Whether the group gets the provider's library of that name: on its search path, or because the
// provider's package has loaded it before.
bool ReachesLibrary(const BuildView& consumer, const LoadGroup& group, const BuildView& provider,
                    const std::string& name);

}  // namespace symdb::matrix
