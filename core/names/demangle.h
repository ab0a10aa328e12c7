#pragma once

#include <string>
#include <string_view>

namespace symdb {

// The name as LLVM prints it. A name that is not mangled, or does not demangle within the limits,
// comes back unchanged.
std::string Demangle(std::string_view name);

}  // namespace symdb
