// ELF shared objects, executables and relocatable objects, for x86_64 and aarch64.
#pragma once

#include <variant>

#include "indexer/object/member_scan.h"

namespace symdb {

inline bool IsElf(std::string_view head) { return head.starts_with("\177ELF"); }

// From the first 64 bytes: the architecture, or why such a file is not read.
using ElfTarget = std::variant<Arch, SkipReason>;
StatusOr<ElfTarget> ReadElfTarget(std::string_view head);

MemberScan ScanElfStream(StreamReader& reader, uint64_t size, const std::vector<ByteRange>& extra);
MemberScan ScanElfImage(Image& image, Purpose purpose = Purpose::kIndexing);

// Adds the global and weak definitions of a relocatable object to `table`, with `member` (text that
// the table keeps) as their origin. Returns false, adding nothing, for an object that holds only
// GCC's link-time code, whose symbol table does not list them.
StatusOr<bool> ReadElfObject(std::string_view bytes, std::string_view member, SymbolTable& table);

}  // namespace symdb
