// From package files to the store.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "core/results.h"
#include "core/status.h"

namespace symdb {

struct IndexOptions {
  std::vector<std::string> paths;
  int threads = 0;  // 0 for every core.
  // Once this is set, the packages that were read are committed and the run ends.
  const std::atomic<bool>* interrupt = nullptr;
  // Both are called on the caller's thread.
  std::function<void(const FileOutcome&, const IndexProgress&)> on_file;
  std::function<void(const IndexProgress&)> on_progress;
};

// Commits every few seconds. A package that cannot be read is part of the result; an error means
// that the run could not start, or that the index could not be written.
StatusOr<IndexResult> IndexPackages(const std::string& folder, const IndexOptions& options);

}  // namespace symdb
