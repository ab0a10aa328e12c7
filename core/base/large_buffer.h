#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>

namespace symdb {

// Uninitialised, and in huge pages where the kernel gives them on request: filling it then takes
// few faults, and reading far back in it few address translations.
inline std::unique_ptr<char[]> LargeBuffer(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  auto buffer = std::make_unique_for_overwrite<char[]>(size);
  const size_t skip = -reinterpret_cast<uintptr_t>(buffer.get()) % kHugePage;
  if (size > skip + kHugePage) madvise(buffer.get() + skip, size - skip, MADV_HUGEPAGE);
  return buffer;
}

}  // namespace symdb
