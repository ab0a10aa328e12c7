// From package indexes and conda channels to the store.
#pragma once

#include "indexer/pipeline.h"
#include "indexer/sync_choice.h"

namespace symdb {

struct SyncOptions {
  std::vector<std::string> indexes;
  std::vector<std::string> find_links;
  std::vector<std::string> channels;  // All three as addresses.
  SyncChoice choice;
  bool dry_run = false;
  HttpOptions http;
  std::string cache_folder;
  IndexOptions index;  // Without paths.
  // Called before each batch of downloads.
  std::function<void(const SyncPlan&)> on_plan;
};

// A listing or a package that cannot be had is part of the result. Commits as it goes, so that a
// second run takes only what is left or new.
StatusOr<SyncResult> Sync(const std::string& folder, const SyncOptions& options);

}  // namespace symdb
