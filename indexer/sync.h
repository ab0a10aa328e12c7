// From package indexes and conda channels to the store.
#pragma once

#include "indexer/pipeline.h"
#include "indexer/remote/wheel_sources.h"
#include "indexer/sync_budget.h"
#include "indexer/sync_choice.h"

namespace symdb {

struct SyncOptions {
  WheelSources wheels;
  std::vector<std::string> channels;  // Like those, as addresses.
  std::vector<ListedFile> files;      // That need no listing. Only the choice's filter counts.
  SyncChoice choice;
  // The packages of `choice` of which it is no fault if nothing is listed.
  std::set<std::pair<Ecosystem, std::string>> may_be_unlisted;
  SyncBudget budget;
  bool dry_run = false;
  bool names_files = true;  // A dry run gives each file, and not only their number.
  HttpOptions http;
  std::string cache_folder;
  IndexOptions index;  // Without paths.
  // Called before the downloads.
  std::function<void(const SyncPlan&)> on_plan;
};

// A listing or a package that cannot be had is part of the result. Commits as it goes, so that a
// second run takes only what is left or new.
StatusOr<SyncResult> Sync(const std::string& folder, const SyncOptions& options);

// Its HTTP options, with all its addresses as sources of credentials.
HttpOptions WithSources(const SyncOptions& options);

struct AllowedFiles {
  std::vector<ListedFile> files;
  ListedReleases releases;
  std::vector<std::string> failures;  // Of listings.
};

// All that the choice allows, with nothing downloaded. An error if a listing cannot be had and no
// other has any.
StatusOr<AllowedFiles> ListAllowed(const SyncOptions& options);

// Asks the server for each size that a listing did not give. It stays 0 if that does not say.
void LearnSizes(const SyncOptions& options, std::vector<ListedFile>& files);

}  // namespace symdb
