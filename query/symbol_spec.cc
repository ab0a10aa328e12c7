#include "query/symbol_spec.h"

#include "core/base/text.h"

namespace symdb {

SymbolSpec SymbolSpec::Parse(std::string_view text) {
  const size_t at = text.find('@', 1);
  if (at == std::string_view::npos || text.starts_with('?')) return {{std::string(text)}};
  std::string_view version = text.substr(at + 1);
  const bool default_only = ConsumePrefix(version, "@");
  return {{std::string(text.substr(0, at))}, std::string(version), default_only};
}

bool SymbolSpec::Allows(const SymbolAttributes& attributes, Side side) const {
  if (!version) return true;
  return attributes.version == *version &&
         (!default_only || side == Side::kImport || !attributes.traits.hidden_version);
}

}  // namespace symdb
