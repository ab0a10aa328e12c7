// The ways in which a module fails after the loader has taken it, as far as files show them.
#pragma once

#include <optional>
#include <string>

#include "judge/environment/environment.h"
#include "judge/loader/process.h"

namespace symdb {

// `path` has just been opened in `process`.
std::optional<LoadFailure> CheckStart(Tree& tree, Environment& environment, const Process& process,
                                      const std::string& path);

// The major version of the CUDA runtime that a binary links. Empty if there is none.
std::string CudaOf(const Binary& binary);

// Whether the package allows the installed NumPy, and has a module that is built for it. Its
// modules that need a later one are then extras, which it loads only under that one.
bool TakesInstalledNumpy(Tree& tree, const Environment& environment,
                         const InstalledPackage& package);

}  // namespace symdb
