#include "core/names/demangle.h"

#include <llvm/Config/llvm-config.h>

#include "core/names/itanium_tree.h"
#include "core/text.h"

namespace symdb {

std::string Demangle(std::string_view name) {
  const itanium::Node* root = ParseItanium(name).root;
  return root != nullptr ? PrintNode(*root) : std::string(name);
}

std::string DemangleBriefly(std::string_view name) {
  std::string text = Demangle(name);
  for (const std::string_view space : {"std::", "std::__1::"}) {
    const std::string traits = Cat("<char, ", space, "char_traits<char>");
    text = ReplaceAll(text, Cat("basic_string", traits, ", ", space, "allocator<char>>"), "string");
    text = ReplaceAll(text, Cat("basic_ostream", traits, '>'), "ostream");
    text = ReplaceAll(text, Cat("basic_istream", traits, '>'), "istream");
  }
  return text;
}

bool MentionsOldString(std::string_view name) {
  // The abbreviation's two letters may also be part of an identifier.
  return Contains(name, "Ss") && ParseItanium(name).old_string;
}

uint32_t DemanglerVersion() { return LLVM_VERSION_MAJOR; }

}  // namespace symdb
