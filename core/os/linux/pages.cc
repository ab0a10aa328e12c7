#include "core/os/pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdint>
#include <cstdlib>

namespace symdb {

std::unique_ptr<char[]> LargeBuffer(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  auto buffer = std::make_unique_for_overwrite<char[]>(size);
  const size_t skip = -reinterpret_cast<uintptr_t>(buffer.get()) % kHugePage;
  if (size > skip + kHugePage) madvise(buffer.get() + skip, size - skip, MADV_HUGEPAGE);
  return buffer;
}

void ReleasePages(std::string_view mapped) {
  if (!mapped.empty()) madvise(const_cast<char*>(mapped.data()), mapped.size(), MADV_DONTNEED);
}

void* ReserveZeros(uint64_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void* ResizeZeros(void* start, uint64_t size, uint64_t new_size) {
  void* moved = mremap(start, size, new_size, MREMAP_MAYMOVE);
  return moved != MAP_FAILED ? moved : nullptr;
}

void FreeZeros(void* start, uint64_t size) { munmap(start, size); }

#ifdef __GLIBC__

// A kernel may ignore either advice.
void PrepareHeap() {
  constexpr int kMiB = 1 << 20;
  constexpr int kPreparedBytes = 30 * kMiB;
  constexpr size_t kFirstBytes = size_t{700} << 10;
  constexpr uintptr_t kHugePage = uintptr_t{2} * kMiB;
  constexpr int kPopulateForWriting = 23;  // Older headers lack MADV_POPULATE_WRITE.
  // So the block below comes from the heap, and stays there when it is freed.
  mallopt(M_MMAP_THRESHOLD, kPreparedBytes + kMiB);
  mallopt(M_TRIM_THRESHOLD, 2 * kPreparedBytes);
  char* const block = static_cast<char*>(std::malloc(kPreparedBytes));
  if (block == nullptr) return;
  const auto address = reinterpret_cast<uintptr_t>(block);
  madvise(block + -address % getpagesize(), kFirstBytes, kPopulateForWriting);
  const uintptr_t skip = kMiB + -(address + kMiB) % kHugePage;
  madvise(block + skip, (kPreparedBytes - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
  std::free(block);
}

void TrimHeap() { malloc_trim(0); }

#else

void PrepareHeap() {}
void TrimHeap() {}

#endif

}  // namespace symdb
