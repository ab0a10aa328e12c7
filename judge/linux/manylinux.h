// What a wheel may expect of a Linux system. The facts are those of auditwheel 6.8's policies, and
// a test compares the two.
#pragma once

#include <string>
#include <string_view>

#include "core/packaging/platform.h"

namespace symdb {

bool IsGlibcLibrary(std::string_view name);
bool IsCompilerRuntime(std::string_view name);
// Those and GCC's other libraries, which a system may well have.
bool IsGccLibrary(std::string_view name);
bool IsSystemLibrary(std::string_view name);  // One that some manylinux policy allows.

// manylinux for glibc 2.N, or with 0 musllinux.
struct WheelPolicy {
  uint64_t glibc_minor = 0;
  Arch arch = Arch::kX86;

  bool AllowsLibrary(std::string_view name) const;
  // True too for a series that the policy says nothing of.
  bool AllowsVersion(std::string_view node) const;
  // The newest node that it allows of that one's series. Empty if there is none.
  std::string CeilingFor(std::string_view node) const;
};

}  // namespace symdb
