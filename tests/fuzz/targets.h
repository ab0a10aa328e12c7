// Each parser of outside bytes, entered where the product enters it.
#pragma once

#include <span>
#include <string_view>

namespace symdb {

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace symdb
