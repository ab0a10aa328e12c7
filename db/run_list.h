// Which sorted files make up a generation, for a reader that does not ask RocksDB.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace symdb::db {

inline constexpr std::string_view kRunListFile = "symdb.runs";

// `names` are of the sorted files in `folder`, newest first.
Status WriteRunList(const std::string& folder, std::span<const std::string_view> names);

// Their paths, newest first. Empty if the folder has no list, or if the list or one of its files is
// not the one that was written.
std::vector<std::string> ListedRuns(const std::string& folder);

}  // namespace symdb::db
