// C++ names as text: what c++filt, llvm-cxxfilt, a linker or a person writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/abi/signature.h"

namespace symdb {

// One spelling for the ways in which those differ: spaces, the side that `const` stands on,
// std::string and the streams (as `std::basic_string<char>`), lambdas, clones and special names.
std::string CanonicalText(std::string_view text);

// Splits canonical text at the commas outside brackets. "" and "void" give nothing.
std::vector<std::string> SplitList(std::string_view text);

// Takes apart a whole declaration or a bare qualified name. Empty if it is neither.
std::optional<Signature> ParseSpelling(std::string_view text);

// Whether `typed` describes `actual`. What it leaves out may be anything: the parameters, the
// return type, ABI tags and, in a bare name, template arguments and version namespaces.
bool Describes(const Signature& typed, const Signature& actual);

}  // namespace symdb
