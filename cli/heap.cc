#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace symdb::cli {

void PrepareHeap() {
#ifdef __GLIBC__
  constexpr int kMiB = 1 << 20;
  constexpr int kPreparedBytes = 30 * kMiB;
  constexpr uintptr_t kHugePage = uintptr_t{2} * kMiB;
  // So the block below comes from the heap, and stays there when it is freed.
  mallopt(M_MMAP_THRESHOLD, kPreparedBytes + kMiB);
  mallopt(M_TRIM_THRESHOLD, 2 * kPreparedBytes);
  char* const block = static_cast<char*>(std::malloc(kPreparedBytes));
  if (block == nullptr) return;
  const uintptr_t skip = kMiB + -(reinterpret_cast<uintptr_t>(block) + kMiB) % kHugePage;
  madvise(block + skip, (kPreparedBytes - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
  std::free(block);
#endif
}

}  // namespace symdb::cli
