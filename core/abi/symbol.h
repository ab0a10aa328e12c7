#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/enum_names.h"

namespace symdb {

enum class Side : uint8_t { kExport, kImport };
constexpr auto Spellings(Side) { return Spelled("export", "import"); }
inline constexpr std::array kSides = {Side::kExport, Side::kImport};

enum class Binding : uint8_t { kGlobal, kWeak, kUnique };
constexpr auto Spellings(Binding) { return Spelled("global", "weak", "unique"); }

enum class SymbolType : uint8_t { kNone, kObject, kFunction, kCommon, kTls, kIndirect };
constexpr auto Spellings(SymbolType) {
  return Spelled("notype", "object", "func", "common", "tls", "ifunc");
}

// When a relocation makes the loader look an import up. kLazy means by PLT slots alone; the
// binary's bind-now flag or RTLD_NOW still binds those at load.
enum class Use : uint8_t { kNever, kLazy, kEager };
constexpr auto Spellings(Use) { return Spelled("never", "lazy", "eager"); }

struct SymbolTraits {
  Binding binding = Binding::kGlobal;
  SymbolType type = SymbolType::kNone;
  Use use = Use::kNever;
  bool hidden_version = false;  // name@VERSION as opposed to name@@VERSION.
  bool version_node = false;    // The linker's marker that is named after a version.
  bool copied = false;          // An import that a copy relocation places in an executable.
  bool bare = false;       // Its Mach-O name lacks the underscore that is taken off the others.
  bool forwarded = false;  // An export that another library supplies.

  // The stored form. Unpack refuses bits that Pack never gives.
  uint32_t Pack() const;
  static std::optional<SymbolTraits> Unpack(uint64_t bits);

  auto operator<=>(const SymbolTraits&) const = default;
};

// All that is known of a symbol but its name. Does not own its text.
struct SymbolAttributes {
  SymbolTraits traits;
  std::string_view version;
  // For an export of a static archive, its member; for a forwarded one, where to. For an import,
  // the library that it names, if any.
  std::string_view origin;

  // Whether a reference without a version finds it.
  bool IsDefault(Side side) const {
    return version.empty() || (side == Side::kExport && !traits.hidden_version);
  }

  auto operator<=>(const SymbolAttributes&) const = default;
};

// "@@V" for a default version, "@V" for another or for an import's, and "" for none.
std::string VersionSuffix(const SymbolAttributes& attributes, Side side);

// Whether it is named like the symbols that the interpreter supplies.
bool IsPythonApi(std::string_view name);

struct Symbol {
  std::string_view name;
  SymbolAttributes attributes;

  auto operator<=>(const Symbol&) const = default;
};

}  // namespace symdb
