// What sets an environment of macOS apart from one of Linux. See SystemModel for each function.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::macos {

Host ReadHost(Tree& tree);
std::string PathForCommand(const Environment& environment, const std::string& path);
std::vector<BrokenPromise> BrokenPromises(const Artifact& package,
                                          std::span<const Binary* const> binaries);

}  // namespace symdb::macos
