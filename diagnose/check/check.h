// Whether a package loads with all that its metadata allows, before anyone installs it.
#pragma once

#include <optional>
#include <string>

#include "core/records/artifact.h"
#include "core/results/diagnosis.h"
#include "query/index.h"

namespace symdb {

// The artifact's binaries have their tables. Without `python`, it is checked for the one that it is
// built for, or else for any.
StatusOr<Diagnosis> Check(const Artifact& artifact, Index& index,
                          std::optional<PythonVersion> python);

}  // namespace symdb
