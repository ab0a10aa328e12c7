#include "core/results/failure.h"

namespace symdb {

std::string_view LibraryOf(const Failure& failure) {
  if (const auto* missing = std::get_if<NotFound>(&failure)) return missing->library;
  if (const auto* refused = std::get_if<Refused>(&failure)) return refused->library;
  if (const auto* missing = std::get_if<MissingVersion>(&failure)) return missing->library;
  return {};
}

std::string_view VersionOf(const Failure& failure) {
  if (const auto* missing = std::get_if<MissingVersion>(&failure)) return missing->version;
  return {};
}

std::vector<Symbol> SymbolsOf(const Failure& failure) {
  if (const auto* missing = std::get_if<MissingVersion>(&failure)) return missing->symbols;
  if (const auto* missing = std::get_if<MissingSymbols>(&failure)) return missing->symbols;
  return {};
}

}  // namespace symdb
