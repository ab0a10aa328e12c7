// dyld's tables in a Mach-O file's __LINKEDIT. MachOObjectFile locates them, but as of LLVM 19 its
// own decoders cannot be given a package's bytes:
//
//   - exports() follows a child's offset without checking it, and so reads any address;
//   - bindTable() loops as often as an opcode says, up to 2^64 times;
//   - getDyldChainedFixupTargets() swaps the name and the weak bit of imports with 64-bit addends.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/records/symbol_table.h"
#include "indexer/object/image.h"

namespace symdb {

class MachOTables {
 public:
  // `libraries` are by ordinal, from 1. `code` is by offset from the header. Both must outlive it.
  MachOTables(std::span<const std::string> libraries, std::span<const ByteRange> code)
      : libraries_(libraries), code_(code) {}

  // Exports come first, since a binding may name one.
  Status ReadExportTrie(std::string_view trie);
  Status ReadBindOpcodes(std::string_view opcodes, Use use);
  Status ReadChainedFixups(std::string_view fixups);

  Status Export(std::string_view name, bool weak);
  Status Import(std::string_view name, int64_t ordinal, bool weak, Use use);

  StatusOr<SymbolTable> Finish();

 private:
  Status Add(Side side, std::string_view name, SymbolTraits traits, std::string_view origin);
  Status ReadTerminal(std::string_view bytes, std::string_view name);
  std::string_view Library(int64_t ordinal) const;

  const std::span<const std::string> libraries_;
  const std::span<const ByteRange> code_;
  SymbolTable table_;
  uint64_t import_name_bytes_ = 0;  // Repeats count too, since each costs time.
  std::map<std::pair<std::string_view, int64_t>, SymbolTraits> imports_;
};

}  // namespace symdb
