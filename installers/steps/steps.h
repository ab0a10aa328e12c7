// From a fix to the steps that carry it out.
//
// A user pastes these into a shell, and packages have supplied some of their words. So there are no
// steps at all for a name that an installer could take for an option.
#pragma once

#include "core/results/finding.h"

namespace symdb {

// Fills in its steps, and those that make it last. Its sources have to be filled in before.
void AddSteps(const Finding& finding, Fix& fix);

// With pip, `uv pip` or conda. None if the installer cannot be told to do it.
std::vector<Step> InstallSteps(const Installation& installation);

// Those that remove its builds, which are wheels.
std::vector<Step> RemovalSteps(const Installation& installation);

}  // namespace symdb
