// Whether a library's definitions of a name satisfy a reference to it. The loader model, compat,
// check and the search for a symbol's providers all ask here.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/abi/symbol.h"

namespace symdb {

enum class Libc : uint8_t { kGlibc, kMusl };
constexpr auto Spellings(Libc) { return Spelled("glibc", "musl"); }

// What one library has under one name.
struct Definitions {
  std::span<const SymbolAttributes> symbols;
  std::span<const std::string> version_nodes;  // The library's, oldest first.
};

// `version` is the reference's, or empty. Mach-O and PE have no versions, so either rule suits
// them.
bool Satisfies(const Definitions& definitions, std::string_view version, Libc libc);

// Whether a library with these version nodes has the one that a binary needs of it.
bool SatisfiesVersionNeed(std::span<const std::string> nodes, std::string_view version, Libc libc);

}  // namespace symdb
