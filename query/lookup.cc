#include "query/lookup.h"

#include "core/names/demangle.h"
#include "query/occurrences.h"

namespace symdb {

StatusOr<LookupResult> Lookup(Catalog& catalog, std::string_view symbol, Side side,
                              const Filter& filter, const Page& page) {
  if (symbol.empty()) return Invalid("the symbol is empty");
  LookupResult result{.side = side, .symbol = std::string(symbol)};
  const SymbolSpec spec = SymbolSpec::Parse(symbol);
  result.demangled = Demangle(spec.name);
  ASSIGN_OR_RETURN(result.found, FindOccurrences(catalog, spec, side, filter, page));
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  if (result.found.paging.total == 0) {
    const Side other = side == Side::kExport ? Side::kImport : Side::kExport;
    ASSIGN_OR_RETURN(result.outside_filters, Occurs(catalog, spec, side, {}));
    ASSIGN_OR_RETURN(result.on_other_side, Occurs(catalog, spec, other, {}));
  }
  return result;
}

}  // namespace symdb
