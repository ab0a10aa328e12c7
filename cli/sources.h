// Where the commands that download get their addresses, and how they run a sync.
#pragma once

#include "cli/command.h"
#include "indexer/remote/settings.h"
#include "indexer/sync.h"

namespace symdb::cli {

// Flags come first, then what a file of requirements names, then the user's settings and those of
// the environment at `prefix`.
Status ChooseSources(const Invocation& invocation, WishList list, const std::string& prefix,
                     SyncOptions& options);

StatusOr<SyncResult> SyncWithProgress(const Invocation& invocation, SyncOptions& options);

}  // namespace symdb::cli
