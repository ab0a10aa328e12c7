#include "core/abi/binding.h"

#include <algorithm>

namespace symdb {

bool Satisfies(const Definitions& definitions, std::string_view version, Libc libc) {
  const std::span<const SymbolAttributes> symbols = definitions.symbols;
  const auto is_default = [](const SymbolAttributes& one) { return !one.traits.hidden_version; };
  if (libc == Libc::kMusl) {  // It ignores versions, and has no indirect functions.
    return std::ranges::any_of(symbols, [&](const SymbolAttributes& one) {
      return is_default(one) && one.traits.type != SymbolType::kIndirect;
    });
  }
  if (!version.empty()) {
    return std::ranges::any_of(symbols, [&](const SymbolAttributes& one) {
      return one.version == version || (one.version.empty() && is_default(one));
    });
  }
  // A reference without a version takes the base or the oldest one, or else the only default.
  const auto is_oldest = [nodes = definitions.version_nodes](const SymbolAttributes& one) {
    return one.version.empty() || (!nodes.empty() && one.version == nodes[0]);
  };
  return std::ranges::any_of(symbols, is_oldest) || std::ranges::count_if(symbols, is_default) == 1;
}

bool SatisfiesVersionNeed(std::span<const std::string> nodes, std::string_view version, Libc libc) {
  // For a library with no versions at all, glibc only warns.
  return libc == Libc::kMusl || nodes.empty() || std::ranges::count(nodes, version) > 0;
}

}  // namespace symdb
