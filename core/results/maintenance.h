// What the commands that fill, ship and maintain an index answer.
#pragma once

#include "core/results/queries.h"

namespace symdb {

// stats.
struct StatsResult {
  std::string folder;
  uint64_t format = 0;
  uint64_t generation = 0;
  uint64_t bytes = 0;
  uint64_t sorted_runs = 0;
  Totals totals;
  IndexOrigin origin;
};

// remove.
struct RemoveResult {
  bool dry_run = false;
  std::vector<ArtifactInfo> removed;
  Searched searched;
};

// verify.
struct VerifyResult {
  std::string folder;
  Totals totals;
  std::vector<std::string> problems;
};

// index: what became of one file.
struct FileOutcome {
  enum class Kind : uint8_t { kIndexed, kUnchanged, kNoPackage, kFailed };
  Kind kind = Kind::kIndexed;
  std::string path;
  std::string cause;  // For the last two kinds.
  uint64_t binaries = 0;
  uint64_t symbols = 0;
  std::vector<UnreadableBinary> unreadable;
};

struct IndexProgress {
  uint64_t files_done = 0;
  uint64_t files = 0;  // That have to be read.
  double bytes_per_second = 0;
  double fraction = 0;
  std::optional<double> seconds_left;
  bool listing = false;  // The counts are of projects whose pages are read.
};

struct IndexResult {
  uint64_t indexed = 0;
  uint64_t unchanged = 0;
  uint64_t passed_over = 0;
  Totals added;  // Of the artifacts that were indexed.
  std::vector<SkipCount> skipped;
  std::vector<FileOutcome> failed;
  std::vector<FileOutcome> incomplete;  // Indexed, with some unreadable binary.
  bool interrupted = false;
  double seconds = 0;
  Totals totals;  // Of the index afterwards.
};

// sync: what is to be downloaded.
struct SyncPlan {
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t unsized = 0;  // Files whose size is not listed.

  void Add(uint64_t size) {
    ++files;
    bytes += size;
    unsized += uint64_t{size == 0};
  }
};

struct SyncResult {
  bool dry_run = false;
  SyncPlan plan;
  std::vector<ArtifactInfo> files;  // Of a dry run, as they are listed.
  IndexResult index;
  uint64_t updated = 0;   // Indexed already, and yanked or patched since.
  uint64_t left = 0;      // Files that wait for the next run.
  uint64_t unlisted = 0;  // Projects whose pages do.
  uint64_t bytes_received = 0;
  uint64_t requests = 0;
};

struct ExportResult {
  std::string path;
  uint64_t bytes = 0;
  Totals totals;
};

struct FileCount {
  uint64_t files = 0;
  uint64_t bytes = 0;
};

struct PublishResult {
  std::string folder;
  uint64_t serial = 0;
  bool is_signed = false;
  bool withdrew_secrets = false;  // Earlier editions held some, and were deleted.
  bool was_signed = false;        // The head that it replaced.
  FileCount all;                  // That this generation consists of.
  FileCount written;
  FileCount pruned;
  Totals totals;
};

struct MergeResult {
  uint64_t added = 0;
  uint64_t replaced = 0;
  uint64_t unchanged = 0;
  Totals totals;  // Of the index afterwards.
};

}  // namespace symdb
