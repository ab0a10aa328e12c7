#pragma once

#include <functional>
#include <string>

#include "indexer/object/byte_stream.h"

namespace symdb {

struct TarEntry {
  enum class Type : uint8_t { kFile, kSymlink, kHardLink };
  Type type;
  std::string path;  // Without a leading "./".
  std::string target;
  uint64_t size;
};

// Calls `visit` for each file and link of a tar stream, then reads the stream to its end. `visit`
// may read as much of the content as it wants. `packed_size` sets the limit on the unpacked size.
using TarVisitor = std::function<Status(const TarEntry& entry, ByteStream& content)>;
Status ReadTar(ByteStream& stream, uint64_t packed_size, const TarVisitor& visit);

}  // namespace symdb
