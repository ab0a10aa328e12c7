#include "core/abi/symbol.h"

#include "core/base/text.h"

namespace symdb {

uint32_t SymbolTraits::Pack() const {
  return static_cast<uint32_t>(binding) | static_cast<uint32_t>(type) << 2 |
         static_cast<uint32_t>(use) << 5 | uint32_t{hidden_version} << 7 |
         uint32_t{version_node} << 8 | uint32_t{copied} << 9 | uint32_t{bare} << 10 |
         uint32_t{forwarded} << 11;
}

std::optional<SymbolTraits> SymbolTraits::Unpack(uint64_t bits) {
  const uint64_t binding = bits & 3;
  const uint64_t type = bits >> 2 & 7;
  const uint64_t use = bits >> 5 & 3;
  if (binding >= ValueCount<Binding>() || type >= ValueCount<SymbolType>() ||
      use >= ValueCount<Use>() || bits >> 12 != 0) {
    return std::nullopt;
  }
  return SymbolTraits{.binding = static_cast<Binding>(binding),
                      .type = static_cast<SymbolType>(type),
                      .use = static_cast<Use>(use),
                      .hidden_version = (bits >> 7 & 1) != 0,
                      .version_node = (bits >> 8 & 1) != 0,
                      .copied = (bits >> 9 & 1) != 0,
                      .bare = (bits >> 10 & 1) != 0,
                      .forwarded = (bits >> 11 & 1) != 0};
}

bool IsPythonApi(std::string_view name) {
  ConsumePrefix(name, "_");
  return ConsumePrefix(name, "Py") && !name.empty() &&
         (name[0] == '_' || Lower(name[0]) != name[0]);
}

std::string VersionSuffix(const SymbolAttributes& attributes, Side side) {
  if (attributes.version.empty()) return "";
  return Cat(side == Side::kExport && !attributes.traits.hidden_version ? "@@" : "@",
             attributes.version);
}

}  // namespace symdb
