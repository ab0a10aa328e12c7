#pragma once

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/results/maintenance.h"
#include "core/results/queries.h"

namespace symdb {

struct PackageFile {
  std::string path;       // As the user would write it.
  std::string real_path;  // Absolute, without symlinks.
  uint64_t size = 0;
  uint64_t modified_ns = 0;
  bool named = false;  // Given itself, not found in a folder.
};

struct Discovery {
  std::vector<PackageFile> files;  // Each once.
  uint64_t other_files = 0;
  std::vector<FileOutcome> failed;  // Folders and links that cannot be read.
};

// Searches folders for files that are named like packages, following symlinks. A file that is given
// itself is taken whatever its name. Fails if one of `paths` does not exist.
StatusOr<Discovery> Discover(const std::vector<std::string>& paths,
                             const std::string& index_folder);

// Whether the file still has the size and time that it was found with.
bool IsUnchanged(const PackageFile& file);

}  // namespace symdb
