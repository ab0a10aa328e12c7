// Which package holds a library that wheels commonly leave to others. The data is in
// system_packages.txt.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/results/remedy.h"

namespace symdb {

// For each of these installers that has some of the libraries, the packages that hold them.
std::vector<InstallSystemPackages> SystemPackagesFor(std::span<const std::string> libraries,
                                                     std::span<const Installer> installers);

// Whether a distribution is known to have it.
bool HasSystemPackage(std::string_view library);

// The names of those that a distribution is known to have, such as libzbar.so.0.
std::vector<std::string_view> KnownSystemLibraries();

// The same for programs, such as git.
std::vector<std::string_view> KnownSystemPrograms();

// Those that may be there, the likeliest to help first.
std::vector<Installer> InstallersFor(const System& system, bool conda_package);

}  // namespace symdb
