#include "indexer/object/mach_o_tables.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/LEB128.h>

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "core/base/limits.h"

namespace symdb {
namespace {

namespace macho = llvm::MachO;

// After the first read past the end it gives zeros, and ok() is false.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = ok_ ? rest_.substr(0, size) : "";
    rest_.remove_prefix(ok_ ? size : rest_.size());
    return taken;
  }
  uint8_t Byte() { return StructAt<uint8_t>(Take(1), 0); }
  std::string_view Text() {
    const std::string_view text = TextAt(rest_, 0);
    Take(text.size() + 1);
    return text;
  }
  uint64_t Number() {
    const auto* start = reinterpret_cast<const uint8_t*>(rest_.data());
    unsigned size = 0;
    const char* error = nullptr;
    const uint64_t value = llvm::decodeULEB128(start, &size, start + rest_.size(), &error);
    Take(error == nullptr ? size : UINT64_MAX);
    return value;
  }
  void SkipNumber() {
    while ((Byte() & 0x80) != 0) {
    }
  }
  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace

std::string_view MachOTables::Library(int64_t ordinal) const {
  return ordinal > 0 && static_cast<uint64_t>(ordinal) <= libraries_.size()
             ? std::string_view(libraries_[ordinal - 1])
             : "";
}

Status MachOTables::Add(Side side, std::string_view name, SymbolTraits traits,
                        std::string_view origin) {
  traits.bare = name.size() < 2 || !ConsumePrefix(name, "_");
  return name.empty() ? OkStatus()
                      : table_.Add(side, {table_.Keep(name), {traits, "", table_.Keep(origin)}});
}

Status MachOTables::Export(std::string_view name, bool weak) {
  return Add(Side::kExport, name, {weak ? Binding::kWeak : Binding::kGlobal}, "");
}

Status MachOTables::ReadTerminal(std::string_view bytes, std::string_view name) {
  ByteCursor in(bytes);
  const uint64_t flags = in.Number();
  const uint64_t number = in.Number();
  SymbolTraits traits{(flags & macho::EXPORT_SYMBOL_FLAGS_WEAK_DEFINITION) != 0 ? Binding::kWeak
                                                                                : Binding::kGlobal};
  traits.forwarded = (flags & macho::EXPORT_SYMBOL_FLAGS_REEXPORT) != 0;
  const std::string_view renamed = traits.forwarded ? in.Text() : "";
  if (!in.ok()) return Damaged("an export is malformed");
  if (traits.forwarded)
    return Add(Side::kExport, name, traits,
               Cat(Library(static_cast<int64_t>(number)), renamed.empty() ? "" : " ", renamed));
  const bool in_code = std::ranges::any_of(
      code_, [number](const ByteRange& range) { return number - range.offset < range.size; });
  traits.type = in_code ? SymbolType::kFunction : SymbolType::kObject;
  if ((flags & macho::EXPORT_SYMBOL_FLAGS_KIND_MASK) ==
      macho::EXPORT_SYMBOL_FLAGS_KIND_THREAD_LOCAL)
    traits.type = SymbolType::kTls;
  return Add(Side::kExport, name, traits, "");
}

Status MachOTables::ReadExportTrie(std::string_view trie) {
  struct Edge {
    uint64_t node;
    size_t depth;  // The length of the name before it.
    std::string_view label;
  };
  std::vector<Edge> open(trie.empty() ? 0 : 1);
  uint64_t read = 0;  // In a tree no byte is read twice.
  for (std::string name; !open.empty();) {
    const Edge edge = open.back();
    open.pop_back();
    name.resize(edge.depth);
    name += edge.label;
    ByteCursor in(trie.substr(std::min<uint64_t>(edge.node, trie.size())));
    const std::string_view terminal = in.Take(in.Number());
    if (!terminal.empty()) RETURN_IF_ERROR(ReadTerminal(terminal, name));
    read += terminal.size() + 2;
    for (int children = in.Byte(); children > 0; --children) {
      const std::string_view label = in.Text();
      open.push_back({in.Number(), name.size(), label});
      read += label.size() + 2;
    }
    if (!in.ok() || read > trie.size()) return Damaged("its export trie is malformed");
  }
  return OkStatus();
}

Status MachOTables::Import(std::string_view name, int64_t ordinal, bool weak, Use use) {
  if (ordinal > std::ssize(libraries_))
    return Damaged("an import names a library that is not loaded");
  if (imports_.size() >= limits::kSymbols || name.size() > limits::kNameBytes)
    return OverLimit("its imports pass the limit of ", Grouped(limits::kSymbols), " names of ",
                     Grouped(limits::kNameBytes), " bytes");
  import_name_bytes_ += name.size();
  if (import_name_bytes_ > limits::kAllNameBytes)
    return OverLimit("symbol names pass the limit of ", Grouped(limits::kAllNameBytes), " bytes");
  SymbolTraits& traits =
      imports_.try_emplace({name, ordinal}, SymbolTraits{Binding::kWeak}).first->second;
  if (!weak) traits.binding = Binding::kGlobal;
  traits.use = std::max(traits.use, use);
  return OkStatus();
}

Status MachOTables::ReadBindOpcodes(std::string_view opcodes, Use use) {
  ByteCursor in(opcodes);
  std::string_view name;
  int64_t ordinal = 0;
  bool weak = false;
  bool fresh = false;  // The symbol or its library has changed since it was last bound.
  while (!in.done()) {
    const uint8_t byte = in.Byte();
    const int opcode = byte & macho::BIND_OPCODE_MASK;
    const int operand = byte & macho::BIND_IMMEDIATE_MASK;
    fresh = fresh || (opcode >= macho::BIND_OPCODE_SET_DYLIB_ORDINAL_IMM &&
                      opcode <= macho::BIND_OPCODE_SET_SYMBOL_TRAILING_FLAGS_IMM);
    switch (opcode) {
      case macho::BIND_OPCODE_DONE:
        if (use == Use::kEager) return OkStatus();  // Each lazy binding ends with one.
        break;
      case macho::BIND_OPCODE_SET_DYLIB_ORDINAL_IMM:
        ordinal = operand;
        break;
      case macho::BIND_OPCODE_SET_DYLIB_ORDINAL_ULEB:
        ordinal = static_cast<int64_t>(std::min<uint64_t>(in.Number(), INT32_MAX));
        break;
      case macho::BIND_OPCODE_SET_DYLIB_SPECIAL_IMM:
        ordinal = operand == 0 ? 0 : operand - 16;
        break;
      case macho::BIND_OPCODE_SET_SYMBOL_TRAILING_FLAGS_IMM:
        name = in.Text();
        weak = (operand & macho::BIND_SYMBOL_FLAGS_WEAK_IMPORT) != 0;
        break;
      case macho::BIND_OPCODE_DO_BIND_ULEB_TIMES_SKIPPING_ULEB:
        in.SkipNumber();
        [[fallthrough]];
      case macho::BIND_OPCODE_SET_ADDEND_SLEB:
      case macho::BIND_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB:
      case macho::BIND_OPCODE_ADD_ADDR_ULEB:
      case macho::BIND_OPCODE_DO_BIND_ADD_ADDR_ULEB:
        in.SkipNumber();
        break;
      case macho::BIND_OPCODE_SET_TYPE_IMM:
      case macho::BIND_OPCODE_DO_BIND:
      case macho::BIND_OPCODE_DO_BIND_ADD_ADDR_IMM_SCALED:
        break;
      default:
        return Damaged("it has the unknown bind opcode ", opcode);
    }
    if (opcode < macho::BIND_OPCODE_DO_BIND || !std::exchange(fresh, false)) continue;
    RETURN_IF_ERROR(Import(name, ordinal, weak, use));
  }
  return in.ok() ? OkStatus() : Damaged("its bind opcodes are cut short");
}

Status MachOTables::ReadChainedFixups(std::string_view fixups) {
  if (fixups.empty()) return OkStatus();
  const auto header = StructAt<macho::dyld_chained_fixups_header>(fixups, 0);
  const bool wide = header.imports_format == macho::DYLD_CHAINED_IMPORT_ADDEND64;
  uint64_t step = sizeof(macho::dyld_chained_import);
  if (header.imports_format == macho::DYLD_CHAINED_IMPORT_ADDEND)
    step = sizeof(macho::dyld_chained_import_addend);
  if (wide) step = sizeof(macho::dyld_chained_import_addend64);
  if (header.imports_format < 1 || header.imports_format > 3 || header.symbols_format != 0 ||
      header.imports_offset + step * header.imports_count > fixups.size())
    return Damaged("its chained fixups are malformed");
  for (uint64_t i = 0; i < header.imports_count; ++i) {
    const uint64_t at = header.imports_offset + i * step;
    const uint64_t word = wide ? StructAt<uint64_t>(fixups, at) : StructAt<uint32_t>(fixups, at);
    // The last few values of an ordinal are the negative, special ones.
    const int64_t range = wide ? 0x10000 : 0x100;
    const auto ordinal = static_cast<int64_t>(word % range);
    const std::string_view name =
        TextAt(fixups, header.symbols_offset + (wide ? word >> 32 : word >> 9));
    if (name.empty()) return Damaged("the names of its chained fixups are malformed");
    RETURN_IF_ERROR(Import(name, ordinal > range - 16 ? ordinal - range : ordinal,
                           (word & range) != 0, Use::kEager));
  }
  return OkStatus();
}

StatusOr<SymbolTable> MachOTables::Finish() {
  // A binding to the file itself, or a search for a weak definition that it has too, needs nobody.
  absl::flat_hash_set<std::string_view, TextHash> own;
  if (std::ranges::any_of(imports_, [](const auto& entry) { return entry.first.second < 0; })) {
    for (const Symbol& symbol : table_.symbols(Side::kExport)) own.insert(symbol.name);
  }
  for (const auto& [key, traits] : imports_) {
    const auto& [name, ordinal] = key;
    if (ordinal == 0 || (ordinal < 0 && own.contains(name.substr(name.starts_with('_') ? 1 : 0))))
      continue;
    RETURN_IF_ERROR(Add(Side::kImport, name, traits, Library(ordinal)));
  }
  return std::move(table_);
}

}  // namespace symdb
