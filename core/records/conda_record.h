#pragma once

#include "core/base/status.h"
#include "core/records/artifact.h"

namespace symdb {

// A conda package's identity and dependencies, from the text of its info/index.json.
StatusOr<Artifact> ParseCondaRecord(std::string json);

// The version fields of its dependencies on Python, as one specification.
std::string RequiredPython(const std::vector<std::string>& dependencies);

}  // namespace symdb
