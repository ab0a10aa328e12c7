// What the ELF readers share.
#pragma once

#include <llvm/Object/ELF.h>

#include <optional>
#include <span>

#include "core/abi/symbol.h"
#include "core/base/status.h"
#include "indexer/object/llvm_status.h"

namespace symdb {

namespace elf = llvm::ELF;
using Elf = llvm::object::ELF64LE;
using ElfFile = llvm::object::ELFFile<Elf>;

template <class T>
std::span<const T> AsArray(std::string_view bytes) {
  static_assert(alignof(T) == 1, "LLVM's ELF types read from any address");
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// The binding and type of a symbol that can take part in linking; otherwise nothing.
inline std::optional<SymbolTraits> LinkableTraits(const Elf::Sym& symbol) {
  SymbolTraits traits;
  switch (symbol.getBinding()) {
    case elf::STB_GLOBAL:
      traits.binding = Binding::kGlobal;
      break;
    case elf::STB_WEAK:
      traits.binding = Binding::kWeak;
      break;
    case elf::STB_GNU_UNIQUE:
      traits.binding = Binding::kUnique;
      break;
    default:
      return std::nullopt;
  }
  switch (symbol.getType()) {
    case elf::STT_NOTYPE:
      traits.type = SymbolType::kNone;
      break;
    case elf::STT_OBJECT:
      traits.type = SymbolType::kObject;
      break;
    case elf::STT_FUNC:
      traits.type = SymbolType::kFunction;
      break;
    case elf::STT_COMMON:
      traits.type = SymbolType::kCommon;
      break;
    case elf::STT_TLS:
      traits.type = SymbolType::kTls;
      break;
    case elf::STT_GNU_IFUNC:
      traits.type = SymbolType::kIndirect;
      break;
    default:
      return std::nullopt;
  }
  return traits;
}

// LLVM's Elf_Sym::getName reads on past a table that lacks its last zero.
inline StatusOr<std::string_view> StringAt(std::string_view strings, uint64_t offset) {
  const size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) return Damaged("a name lies outside the string table");
  return strings.substr(offset, end - offset);
}

}  // namespace symdb
