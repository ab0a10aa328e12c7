#include "core/names/demangle.h"

#include "core/names/itanium_tree.h"

namespace symdb {

std::string Demangle(std::string_view name) {
  const itanium::Node* root = ParseItanium(name);
  return root != nullptr ? PrintNode(*root) : std::string(name);
}

}  // namespace symdb
