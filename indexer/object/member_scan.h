// The entry to the object readers: one file's bytes to records. The format is told by content.
// To add one, give it a reader of its own and a case in member_scan.cc.
#pragma once

#include <optional>
#include <vector>

#include "core/records/artifact.h"
#include "indexer/object/byte_stream.h"
#include "indexer/object/image.h"

namespace symdb {

// What one file turned out to be. If nothing is set, it is no binary.
struct MemberScan {
  // Without their paths. Several if the file holds code for several platforms.
  std::vector<Binary> binaries;
  std::optional<SkipReason> skipped;
  // Why a binary could not be read.
  Status problem;
  // Set if scanning again with these ranges as `extra` would get further.
  std::vector<ByteRange> missing;
};

// Reads as little of a file of `size` bytes as it can: of one that is no binary, 64 bytes.
// Check reader.status() before trusting the result.
MemberScan ScanMember(StreamReader& reader, std::string_view path, uint64_t size,
                      const std::vector<ByteRange>& extra);

// The same for an ELF file of which only parts are read. Its NumPy facts are unknown, if it may
// have any.
MemberScan ScanPartsOfElf(Image& image);

// The same for a file that is in memory.
MemberScan ScanBytes(std::string_view bytes, Purpose purpose = Purpose::kIndexing);

}  // namespace symdb
