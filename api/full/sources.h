// Where the commands that download get their addresses.
#pragma once

#include "api/call.h"
#include "indexer/remote/settings.h"
#include "indexer/sync.h"

namespace symdb {

// Flags come first, then what a file of requirements names, then the user's settings and those of
// the environment at `prefix`.
Status ChooseSources(const Call& call, RequirementList list, const std::string& prefix,
                     SyncOptions& options);

}  // namespace symdb
