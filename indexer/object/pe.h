// Windows DLLs, .pyd files and programs for x64 and arm64.
#pragma once

#include "indexer/object/member_scan.h"

namespace symdb {

// From the first 64 bytes, which end with the offset of the real header.
inline bool MayBePe(std::string_view head) {
  return head.starts_with("MZ") && head.ends_with(std::string_view("\0\0", 2));
}

// An export or import that has only an ordinal is named "#" and that number.
MemberScan ScanPe(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra);

}  // namespace symdb
