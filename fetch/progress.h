#pragma once

#include "api/call.h"
#include "indexer/sync.h"

namespace symdb {

// The caller ends the console's progress.
StatusOr<IndexOptions> BeginIndexing(const Call& call);

// Into the call's index, with its threads and its console.
StatusOr<SyncResult> SyncWithProgress(Call& call, SyncOptions& options);

}  // namespace symdb
