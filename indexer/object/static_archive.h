#pragma once

#include "indexer/object/member_scan.h"

namespace symdb {

// A thin archive ("!<thin>") holds only the paths of its members, and is no binary.
inline bool IsStaticArchive(std::string_view head) { return head.starts_with("!<arch>\n"); }

// One binary for each architecture among the members.
MemberScan ScanStaticArchive(StreamReader& reader, uint64_t size);

}  // namespace symdb
