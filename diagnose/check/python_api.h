// Judges the Python API that a package's modules use, by the indexed builds of Python.
#pragma once

#include <span>

#include "diagnose/check/trial_install.h"

namespace symdb {

// Adds a finding for each module that needs what its Python lacks, and a note if some Python that
// the package claims could not be judged.
Status CheckPythonApi(Review& review, TrialInstall& install, std::span<const Attempt> attempts);

}  // namespace symdb
