// What commands answer. Every front end renders these, so that none can disagree with another.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/artifact.h"
#include "core/totals.h"

namespace symdb {

using ArtifactPtr = std::shared_ptr<const ArtifactInfo>;

// How a list was cut.
struct Paging {
  uint64_t total = 0;  // Of rows, from the start of the page on.
  bool exact = true;   // Otherwise `total` is a lower bound.
  std::string next;    // The cursor for the page after, if there is one.
};

// What a question was put to, so that a miss can say so.
struct Searched {
  Totals totals;
  std::vector<std::string> filters;
  std::vector<std::string> unknown_packages;  // Named, and not indexed.
};

// One symbol in one binary.
struct Match {
  ArtifactPtr artifact;
  Platform platform;
  BinaryKind kind = BinaryKind::kShared;
  Side side = Side::kExport;
  std::string path;
  std::string name;
  std::string version;
  std::string origin;  // See SymbolAttributes.
  SymbolTraits traits;
};

// How the builds of one version stand towards a symbol.
struct VersionStatus {
  std::string version;
  uint32_t builds = 0;
  uint32_t with = 0;
  uint32_t unsure = 0;  // Without it so far as is known, but with a binary that could not be read.

  bool absent() const { return with == 0 && unsure == 0; }
};

// The builds of one library that have a symbol.
struct Place {
  std::vector<std::string> paths;  // Newest last.
  BinaryKind kind = BinaryKind::kShared;
  std::vector<uint32_t> versions;  // Positions in Availability::versions.
};

// Every indexed version of one package on one platform. Never cut by paging.
struct Availability {
  Ecosystem ecosystem = Ecosystem::kConda;
  std::string package;
  Platform platform;
  std::vector<VersionStatus> versions;       // Oldest first.
  std::vector<Place> places;                 // Empty if no version has the symbol.
  std::vector<std::string> symbol_versions;  // Such as "@@GLIBCXX_3.4"; "" for none.
};

// Where one name occurs.
struct Occurrences {
  Paging paging;
  std::vector<Match> matches;
  std::vector<Availability>
      availability;            // For the packages of `matches`, and those that were named.
  uint64_t artifacts = 0;      // That have it, among the rows that were counted.
  bool more_packages = false;  // Beyond those in `availability`.
};

// who-exports, who-imports.
struct LookupResult {
  Side side = Side::kExport;
  std::string symbol;  // As it was asked for.
  std::string demangled;
  Occurrences found;
  Searched searched;
  // For a miss.
  bool outside_filters = false;
  bool on_other_side = false;
};

// symbols.
struct SymbolsResult {
  Side side = Side::kExport;
  Paging paging;
  std::vector<Match> matches;
  uint64_t artifacts = 0;
  Searched searched;
};

// list, show. Only `show` reads the contents.
struct ArtifactsResult {
  bool with_contents = false;
  Paging paging;
  std::vector<Artifact> artifacts;
  Searched searched;
};

// stats.
struct StatsResult {
  std::string folder;
  uint64_t format = 0;
  uint64_t generation = 0;
  uint64_t bytes = 0;
  uint64_t sorted_runs = 0;
  Totals totals;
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

}  // namespace symdb
