// The first two numbers of a release of macOS, of an SDK or of a DLL, such as 10.15 or 14.40.
#pragma once

#include <compare>
#include <string>

#include "core/base/text.h"

namespace symdb {

struct OsRelease {
  uint64_t major = 0;  // 0 if it is not known.
  uint64_t minor = 0;

  // From "14", "10.15.7" or a wheel tag's "11_0_arm64".
  static OsRelease Parse(std::string_view text) {
    OsRelease release{ParseUnsigned(ConsumeWhile(text, IsDigit)).value_or(0)};
    if (ConsumePrefix(text, ".") || ConsumePrefix(text, "_"))
      release.minor = ParseUnsigned(ConsumeWhile(text, IsDigit)).value_or(0);
    return release;
  }

  bool is_known() const { return major != 0; }
  std::string Text() const { return Cat(major, '.', minor); }
  auto operator<=>(const OsRelease&) const = default;
};

}  // namespace symdb
