#include "core/records/binary.h"

#include "core/abi/demangle.h"
#include "core/base/text.h"

namespace symdb {
namespace {

StringAbi StringAbiOf(const SymbolTable& table) {
  bool old = false;
  bool cxx11 = false;
  bool libcxx = false;
  for (const Side side : kSides) {
    for (const Symbol& symbol : table.symbols(side)) {
      if (!symbol.name.starts_with("_Z")) continue;
      // Each mark has a capital S, which is rare enough to look for first.
      for (size_t at = 0; (at = symbol.name.find('S', at)) != std::string_view::npos; ++at) {
        const std::string_view rest = symbol.name.substr(at);
        cxx11 = cxx11 || rest.starts_with("St7__cxx11");
        libcxx = libcxx || rest.starts_with("St3__1");
        if (!old && rest.starts_with("Ss")) {
          old = MentionsOldString(symbol.name);
          if (!old) break;
        }
      }
      cxx11 = cxx11 || Contains(symbol.name, "B5cxx11");
    }
  }
  if (old) return cxx11 ? StringAbi::kBoth : StringAbi::kOld;
  if (cxx11) return StringAbi::kCxx11;
  return libcxx ? StringAbi::kLibcxx : StringAbi::kNone;
}

}  // namespace

void Binary::Attach(SymbolTable symbols) {
  symbols.Seal();
  table_hash = symbols.hash();
  string_abi = StringAbiOf(symbols);
  export_count = static_cast<uint32_t>(symbols.symbols(Side::kExport).size());
  import_count = static_cast<uint32_t>(symbols.symbols(Side::kImport).size());
  table = std::make_shared<const SymbolTable>(std::move(symbols));
}

}  // namespace symdb
