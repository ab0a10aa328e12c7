// Reads a large library's tables from the two ends of its packed bytes.
//
// libtorch_cuda.so is 560 MB when packed, and its tables are within 20 MB of its start and of its
// end. The ELF reader asks for each range that it needs, and the range is inflated from whichever
// end is nearer. To come from the end, the reader guesses how far back to start, finds a block
// there (block_search.h) and inflates to the member's end. Since the member's size is known, that
// tells which byte the block starts with. If that is not early enough, or a needed byte is unknown
// (stretch.h), it starts again further back.
//
// No checksum covers such a read. Instead the stream must end exactly where the member does, and
// every export's name must have the hash that the library's own table holds for it.
#pragma once

#include <optional>

#include "indexer/object/member_scan.h"
#include "indexer/package/skim/packed_member.h"

namespace symdb {

// For an ELF file. Nothing on any doubt, and then the member has to be read whole, which also tells
// what is wrong with it.
// `margin` is how many packed bytes before a table it first enters: enough for two blocks that are
// skipped, and for unknown bytes to die out.
std::optional<MemberScan> SkimElf(const PackedMember& member, uint64_t margin = 256 << 10);

}  // namespace symdb
