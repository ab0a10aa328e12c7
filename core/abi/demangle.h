#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace symdb {

// The name as LLVM prints it. A name that is not mangled, or does not demangle within the limits,
// comes back unchanged.
std::string Demangle(std::string_view name);

// As the C++ runtime prints it, which for libstdc++ is c++filt's text. GNU and LLVM differ in
// structure for expressions and for some local names.
std::string DemangleAsRuntime(std::string_view name);

// The same with std::string and the streams under their short names, for people to read.
std::string DemangleBriefly(std::string_view name);

// Whether the name mentions libstdc++'s std::string from before C++11.
bool MentionsOldString(std::string_view name);

// The major version of LLVM, on which the text depends.
uint32_t DemanglerVersion();

}  // namespace symdb
