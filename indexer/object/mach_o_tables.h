// The tables in a Mach-O file's __LINKEDIT. LLVM's MachOObjectFile wants the whole file in memory,
// and ends the process on some damage, so these walk its structures with checks of their own.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "core/symbol_table.h"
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
  // For a file that is too old to have the others.
  Status ReadSymbolTable(std::string_view symbols, std::string_view strings, bool two_level);

  StatusOr<SymbolTable> Finish();

 private:
  Status Add(Side side, std::string_view name, SymbolTraits traits, std::string_view origin);
  Status Import(std::string_view name, int64_t ordinal, bool weak, Use use);
  Status ReadTerminal(std::string_view bytes, std::string_view name);
  std::string_view Library(int64_t ordinal) const;

  const std::span<const std::string> libraries_;
  const std::span<const ByteRange> code_;
  SymbolTable table_;
  std::map<std::pair<std::string_view, int64_t>, SymbolTraits> imports_;
};

}  // namespace symdb
