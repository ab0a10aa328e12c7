// Where one exact name occurs: the step that every symbol query is built on.
#pragma once

#include "query/catalog.h"

namespace symdb {

// "name", "name@VERSION" (that version, default or not) or "name@@VERSION" (only as the default).
struct SymbolSpec {
  std::string name;
  std::optional<std::string> version;
  bool default_only = false;

  static SymbolSpec Parse(std::string_view text);
  bool Allows(const SymbolAttributes& attributes, Side side) const;
};

StatusOr<Occurrences> FindOccurrences(Catalog& catalog, const SymbolSpec& symbol, Side side,
                                      const Filter& filter, const Page& page);

// Whether there is any occurrence.
StatusOr<bool> Occurs(Catalog& catalog, const SymbolSpec& symbol, Side side, const Filter& filter);

}  // namespace symdb
