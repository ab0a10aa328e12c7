#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/abi/symbol.h"
#include "core/packaging/platform.h"

namespace symdb {

// Raw names, and perhaps a version: "@VERSION" (default or not) or "@@VERSION" (only as the
// default).
struct SymbolSpec {
  std::vector<std::string> names;
  std::optional<std::string> version;
  bool default_only = false;
  // It was given with this system's prefix, which elsewhere makes another name.
  std::optional<Os> only_on;

  static SymbolSpec Parse(std::string_view text);  // Of one name.
  bool Allows(const SymbolAttributes& attributes, Side side) const;
};

}  // namespace symdb
