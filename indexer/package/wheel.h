#pragma once

#include "indexer/package/collector.h"
#include "indexer/package/zip_archive.h"

namespace symdb {

// Binaries are inflated to their end and checked by CRC. Of other members only the first bytes are.
StatusOr<Artifact> ReadWheel(const PackageInput& input, ZipArchive& zip,
                             const std::vector<ZipEntry>& entries);

}  // namespace symdb
