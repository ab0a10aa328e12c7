// Whether a package loads with all that its metadata allows, before anyone installs it.
#pragma once

#include <optional>
#include <string>

#include "core/diagnosis.h"
#include "query/catalog.h"

namespace symdb {

struct CheckOptions {
  std::optional<PythonVersion> python;
  std::string baseline;  // The text of a file from BaselineOf.
};

// The artifact's binaries have their tables. `catalog` may be null.
StatusOr<Diagnosis> Check(const Artifact& artifact, Catalog* catalog, const CheckOptions& options);

// A line for each finding, which a later check accepts.
std::string BaselineOf(const Diagnosis& diagnosis);

}  // namespace symdb
