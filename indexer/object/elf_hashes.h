// Whether the names of a library's symbols have the hashes that its tables hold for them.
#pragma once

#include "indexer/object/elf_types.h"

namespace symdb {

// There is a word of `chains` for each of the first symbols.
Status CheckGnuHashes(std::span<const Elf::Word> chains, std::span<const Elf::Sym> symbols,
                      std::string_view strings);

Status CheckSystemVHashes(std::span<const Elf::Word> buckets, std::span<const Elf::Word> chains,
                          std::span<const Elf::Sym> symbols, std::string_view strings);

}  // namespace symdb
