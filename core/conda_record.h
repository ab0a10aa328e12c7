#pragma once

#include "core/artifact.h"
#include "core/status.h"

namespace symdb {

// A conda package's identity and dependencies, from the text of its info/index.json.
StatusOr<Artifact> ParseCondaRecord(std::string json);

}  // namespace symdb
