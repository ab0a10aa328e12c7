// The symbols in a list with one a line, alone or as nm, objdump -T, readelf or ldd -r print them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace symdb {

// A version stays on its name, after "@" or "@@".
std::vector<std::string> SymbolsInListing(std::string_view listing);

}  // namespace symdb
