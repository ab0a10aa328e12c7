// What a package promises of Linux by its manylinux tag or its requirement on __glibc, against what
// its binaries need.
#pragma once

#include "judge/system.h"

namespace symdb {

std::vector<BrokenPromise> BrokenLinuxPromises(const Artifact& package,
                                               std::span<const Binary* const> binaries,
                                               const Host& host);
bool PromisesLinuxLibc(const Artifact& package);

}  // namespace symdb
