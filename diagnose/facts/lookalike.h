// What a binary exports in place of a missing symbol.
#pragma once

#include <optional>
#include <string_view>

#include "core/abi/difference.h"
#include "judge/loader/object_file.h"

namespace symdb {

struct Lookalike {
  std::string_view name;
  Comparison comparison;
};

// The nearest relative among the file's exports, of those in the same scope.
std::optional<Lookalike> FindLookalike(const ObjectFile& file, std::string_view name);

// Whether the name belongs to a class or namespace of which the file defines other members, or is
// a C name that starts like some of the file's own.
bool LooksLikeOwn(const ObjectFile& file, std::string_view name);

}  // namespace symdb
