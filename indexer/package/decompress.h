// The compressions of conda packages. Both read every concatenated frame or stream.
#pragma once

#include <memory>

#include "indexer/object/byte_stream.h"
#include "indexer/package/package_reader.h"

namespace symdb {

// Skips zstd's own checksum: `packed` is a zip member, whose CRC covers the same bytes.
// A thread may have only one open.
std::unique_ptr<ByteStream> DecompressZstd(std::unique_ptr<ByteStream> packed);

StatusOr<std::unique_ptr<ByteStream>> DecompressBzip2File(const std::string& path,
                                                          ReadMonitor& monitor);

}  // namespace symdb
