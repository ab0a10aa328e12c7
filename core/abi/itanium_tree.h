// LLVM's Itanium demangler, made safe for untrusted names.
//
// The parser recurses as deep as a name nests, and substitutions let a short name refer to earlier
// parts of itself, so that 300 bytes can print as terabytes. Here the parser counts its depth and
// its steps, and the allocator keeps with each node a bound on its height and printed length. A
// name past a bound counts as one that does not demangle.
#pragma once

#include <llvm/Demangle/ItaniumDemangle.h>

#include <span>
#include <string>
#include <string_view>

namespace symdb {

namespace itanium = llvm::itanium_demangle;

// Points into the mangled name, and lasts until this thread parses another.
struct ItaniumTree {
  const itanium::Node* root = nullptr;            // Null if the name does not demangle.
  std::span<const std::string_view> identifiers;  // Those that the name spells out.
  bool old_string = false;                        // It has the abbreviation for std::string.
};

ItaniumTree ParseItanium(std::string_view mangled);

std::string PrintNode(const itanium::Node& node);

}  // namespace symdb
