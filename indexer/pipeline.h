// From package files to the store.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/results/maintenance.h"
#include "core/results/queries.h"
#include "db/reader.h"
#include "db/writer.h"
#include "indexer/read_pool.h"

namespace symdb {

struct IndexOptions {
  std::vector<std::string> paths;
  int threads = 0;         // 0 for every core.
  bool skim = false;       // Otherwise a skimmed artifact is read again.
  bool by_ranges = false;  // Otherwise so is one whose hash was not checked.
  // Once this is set, the packages that were read are committed and the run ends.
  const std::atomic<bool>* interrupt = nullptr;
  // Both are called on the caller's thread.
  std::function<void(const FileOutcome&, const IndexProgress&)> on_file;
  std::function<void(const IndexProgress&)> on_progress;
};

// Commits every few seconds. A package that cannot be read is part of the result; an error means
// that the run could not start, or that the index could not be written.
StatusOr<IndexResult> IndexPackages(const std::string& folder, const IndexOptions& options);

// The same for files that `obtain` reads. Adds to `result`.
Status IndexFiles(db::Writer& writer, std::vector<PackageFile> files, const Obtain& obtain,
                  const IndexOptions& options, IndexResult& result);

// The index's record of the artifact, unless reading it with these options would give a better one.
StatusOr<std::optional<ArtifactInfo>> CurrentRecord(const db::Reader& reader,
                                                    std::string_view sha256,
                                                    const IndexOptions& options);

}  // namespace symdb
