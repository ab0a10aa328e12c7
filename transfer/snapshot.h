// One file that holds artifacts with their symbols, to be merged into any index. docs/format.md has
// its bytes.
//
// The builds of a library differ little, so each table is written as changes to the one before it
// in its family. Reading and writing hold only the latest table of each family of one package.
#pragma once

#include <functional>

#include "core/os/file.h"
#include "core/results/maintenance.h"
#include "query/catalog.h"

namespace symdb {

inline constexpr uint64_t kSnapshotVersion = 3;

// With `wanted`, only the artifacts that it accepts. It sees them without their tables.
using ArtifactTest = std::function<StatusOr<bool>(const Artifact&)>;
StatusOr<Totals> WriteSnapshot(Catalog& catalog, const Filter& filter, File& file,
                               const ArtifactTest& wanted = nullptr);

// `path` gets its content all at once.
StatusOr<ExportResult> Export(Catalog& catalog, const Filter& filter, const std::string& path);

// Damage may come to light after some artifacts were visited.
Status ReadSnapshot(File& file, const std::function<Status(const Artifact&)>& visit);

}  // namespace symdb
