#include "core/binary.h"

#include "core/text.h"

namespace symdb {

void Binary::Attach(SymbolTable symbols) {
  symbols.Seal();
  table_hash = symbols.hash();
  export_count = static_cast<uint32_t>(symbols.symbols(Side::kExport).size());
  import_count = static_cast<uint32_t>(symbols.symbols(Side::kImport).size());
  table = std::make_shared<const SymbolTable>(std::move(symbols));
}

std::string_view LibraryStem(std::string_view path) {
  std::string_view stem = BaseName(path);
  stem = stem.substr(0, stem.find('.', 1));
  // Drop trailing "-1", "-r0" and "-0cf96a72", but keep the "-lite" of "libprotobuf-lite".
  while (true) {
    const size_t dash = stem.rfind('-');
    if (dash == std::string_view::npos || dash == 0) return stem;
    const std::string_view tail = stem.substr(dash + 1);
    const bool is_hash = tail.size() == 8 && FromHex(tail).has_value();
    if (!is_hash && !AllDigits(tail.substr(tail.starts_with('r') ? 1 : 0))) return stem;
    stem = stem.substr(0, dash);
  }
}

}  // namespace symdb
