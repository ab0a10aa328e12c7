#include "core/os/zeroed_pages.h"

#include <sys/mman.h>

#include <algorithm>

namespace symdb {
namespace {

thread_local std::unique_ptr<ZeroedPages> spare_pages;

}  // namespace

StatusOr<std::unique_ptr<ZeroedPages>> ZeroedPages::Take(uint64_t size) {
  std::unique_ptr<ZeroedPages> pages = std::move(spare_pages);
  if (!pages) {
    void* start = mmap(nullptr, kReusedBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return SystemError("cannot reserve memory");
    madvise(start, kReusedBytes, MADV_HUGEPAGE);
    pages = std::make_unique<ZeroedPages>(start, kReusedBytes);
  }
  if (!pages->Resize(std::max(size, kReusedBytes)))
    return SystemError("cannot reserve addresses for its ", Grouped(size), " bytes");
  return pages;
}

void ZeroedPages::GiveBack(std::unique_ptr<ZeroedPages> pages) {
  if (pages->Resize(kReusedBytes)) spare_pages = std::move(pages);
}

ZeroedPages::~ZeroedPages() { munmap(start_, size_); }

bool ZeroedPages::Resize(uint64_t size) {
  if (size == size_) return true;
  void* moved = mremap(start_, size_, size, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) return false;
  start_ = moved;
  size_ = size;
  return true;
}

}  // namespace symdb
