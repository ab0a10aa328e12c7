// The system's package for a library that symdb's own data does not know.
//
// dnf and apk install a library by its name. Debian calls a package after its library: libgmt6 has
// libgmt.so.6, and libgmt-dev has libgmt.so. apt's own list says which of these names exist.
#pragma once

#include "core/results/diagnosis.h"
#include "cure/runner.h"

namespace symdb::cure {

// Gives each missing library that has no step yet the one that installs it. It takes no step.
Status AddSystemSteps(const Runner& runner, Diagnosis& diagnosis);

}  // namespace symdb::cure
