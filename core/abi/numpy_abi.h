// Which NumPy an extension module can run with.
//
// No symbol ties a module to NumPy. It fetches a table of functions as it starts, and compares
// version numbers that NumPy's headers compiled into it. A module built with 1.x headers refuses
// NumPy 2, and one built with 2.x headers refuses releases below a floor, such as 1.19.
#pragma once

#include <string>
#include <string_view>

#include "core/base/enum_names.h"

namespace symdb {

inline constexpr std::string_view kNumpy = "numpy";

struct NumpyBuild {
  enum class Headers : uint8_t { kUnknown, kNone, kNumpy1, kNumpy2 };
  Headers headers = Headers::kUnknown;
  // Empty if it is not known. A 1.x build has its floor only as an operand in its code.
  std::string floor;

  bool UsesNumpy() const { return headers >= Headers::kNumpy1; }
};
constexpr auto Spellings(NumpyBuild::Headers) { return Spelled("unknown", "none", "1.x", "2.x"); }

enum class NumpyFit : uint8_t { kFits, kTooNew, kTooOld };

// How this release of NumPy suits the module.
NumpyFit FitOfNumpy(const NumpyBuild& build, std::string_view version);

// Whether a function is named like one that fetches NumPy's table for the module that calls it, as
// arrow_init_numpy does. A library that fetches it on its own account may do without.
bool IsNumpyStarter(std::string_view symbol);

}  // namespace symdb
