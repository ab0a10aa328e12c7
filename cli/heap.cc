// Page faults are a third of a question's time, so the heap gets its pages in a few large steps.
// The first 700 kB, which RocksDB's static initialisers and an open index fill, come in one call.
// After the first megabytes it grows in huge pages, which a small question never gets to.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
namespace symdb::cli {
namespace {

// The priority puts it before every library's initialisers. A kernel may ignore either advice.
[[gnu::constructor(101)]] void PrepareHeap() {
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

}  // namespace
}  // namespace symdb::cli
#endif
