#include "core/abi/demangle.h"

#include <llvm/Config/llvm-config.h>

#include <cxxabi.h>
#include <memory>
#include "core/abi/itanium_tree.h"
#include "core/abi/microsoft.h"
#include "core/base/text.h"

namespace symdb {

std::string Demangle(std::string_view name) {
  if (name.starts_with('?')) return DemangleMicrosoft(name, false).value_or(std::string(name));
  const itanium::Node* root = ParseItanium(name).root;
  return root != nullptr ? PrintNode(*root) : std::string(name);
}

std::string DemangleAsRuntime(std::string_view name) {
  std::string raw(name);
  // The runtime has no limits of its own. LLVM refuses some names of older compilers, and those
  // are safe if they have few back references, each of which can at most double the text.
  constexpr int kMostReferences = 20;
  int references = 0;
  for (size_t i = 2; i < name.size(); ++i) {
    references += int{name[i] == '_' && (name[i - 1] == 'S' || name[i - 2] == 'S')};
  }
  if (!name.starts_with("_Z") ||
      (ParseItanium(name).root == nullptr && (references > kMostReferences || name.size() > 512)))
    return raw;
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(raw.c_str(), nullptr, nullptr, &status), std::free);
  return text ? text.get() : raw;
}

std::string DemangleBriefly(std::string_view name) {
  std::string text = name.starts_with('?')
                         ? DemangleMicrosoft(name, true).value_or(std::string(name))
                         : Demangle(name);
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
