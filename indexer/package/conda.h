#pragma once

#include "indexer/package/collector.h"
#include "indexer/package/zip_archive.h"

namespace symdb {

// A .conda is a zip of two zstd tarballs, info-* and pkg-*.
bool IsCondaZip(const std::vector<ZipEntry>& entries);
StatusOr<Artifact> ReadCondaZip(const PackageInput& input, ZipArchive& zip,
                                const std::vector<ZipEntry>& entries);

// A .tar.bz2 holds both in one.
StatusOr<Artifact> ReadCondaTarball(const PackageInput& input);

}  // namespace symdb
