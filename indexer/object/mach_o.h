// Mach-O libraries, bundles and programs for x86_64 and arm64, thin or universal.
#pragma once

#include "indexer/object/member_scan.h"

namespace symdb {

bool IsMachO(std::string_view head);  // From the first 64 bytes.

// The load commands say where the tables are, and come before them, so one pass is enough.
MemberScan ScanMachO(StreamReader& reader, uint64_t size);

}  // namespace symdb
