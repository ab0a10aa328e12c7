// LLVM's Itanium demangler, made safe for untrusted names.
//
// The parser recurses as deep as a name nests, and substitutions let a short name refer to earlier
// parts of itself, so that 300 bytes can print as terabytes. Here the parser counts its depth and
// its steps, and the allocator keeps with each node a bound on its height and printed length. A
// name past a bound counts as one that does not demangle.
#pragma once

#include <llvm/Demangle/ItaniumDemangle.h>

#include <string>
#include <string_view>

namespace symdb {

namespace itanium = llvm::itanium_demangle;

// The tree of `mangled`, or null. It points into `mangled`, and lasts until this thread's next
// call.
const itanium::Node* ParseItanium(std::string_view mangled);

std::string PrintNode(const itanium::Node& node);

}  // namespace symdb
