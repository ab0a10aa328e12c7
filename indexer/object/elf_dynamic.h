#pragma once

#include "core/records/binary.h"
#include "indexer/object/elf_types.h"
#include "indexer/object/image.h"

namespace symdb {

// Reads what the dynamic loader reads, and by the same route: from PT_DYNAMIC through the loaded
// segments. Section headers are never consulted, since they may be absent or stale.
// Fills in everything of `binary` that the dynamic table gives, and its symbols.
Status ReadElfDynamic(Image& image, const ElfFile& file, std::span<const Elf::Phdr> segments,
                      const Elf::Phdr& dynamic, Purpose purpose, Binary& binary);

}  // namespace symdb
