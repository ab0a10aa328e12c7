#include "indexer/object/elf_hashes.h"

namespace symdb {

Status CheckGnuHashes(std::span<const Elf::Word> chains, std::span<const Elf::Sym> symbols,
                      std::string_view strings) {
  for (size_t i = 0; i < chains.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string_view name, StringAt(strings, symbols[i].st_name));
    // The lowest bit marks the end of a chain.
    if ((llvm::object::hashGnu(name) | 1) != (chains[i] | 1))
      return Damaged("a name does not have its hash");
  }
  return OkStatus();
}

Status CheckSystemVHashes(std::span<const Elf::Word> buckets, std::span<const Elf::Word> chains,
                          std::span<const Elf::Sym> symbols, std::string_view strings) {
  size_t seen = 0;
  for (size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    for (uint32_t i = buckets[bucket]; i != 0; i = chains[i]) {
      if (i >= std::min(chains.size(), symbols.size()) || ++seen > chains.size())
        return Damaged("a hash chain does not end");
      ASSIGN_OR_RETURN(const std::string_view name, StringAt(strings, symbols[i].st_name));
      if (llvm::object::hashSysV(name) % buckets.size() != bucket)
        return Damaged("a name does not have its hash");
    }
  }
  return seen > 0 ? OkStatus() : Damaged("no hash table vouches for its names");
}

}  // namespace symdb
