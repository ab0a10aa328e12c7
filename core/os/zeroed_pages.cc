#include "core/os/zeroed_pages.h"

#include <algorithm>
#include "core/os/pages.h"

namespace symdb {
namespace {

thread_local std::unique_ptr<ZeroedPages> spare_pages;

}  // namespace

StatusOr<std::unique_ptr<ZeroedPages>> ZeroedPages::Take(uint64_t size) {
  std::unique_ptr<ZeroedPages> pages = std::move(spare_pages);
  if (!pages) {
    void* start = ReserveZeros(kReusedBytes);
    if (start == nullptr) return SystemError("cannot reserve memory");
    pages = std::make_unique<ZeroedPages>(start, kReusedBytes);
  }
  if (!pages->Resize(std::max(size, kReusedBytes)))
    return SystemError("cannot reserve addresses for its ", Grouped(size), " bytes");
  return pages;
}

void ZeroedPages::GiveBack(std::unique_ptr<ZeroedPages> pages) {
  if (pages->Resize(kReusedBytes)) spare_pages = std::move(pages);
}

ZeroedPages::~ZeroedPages() { FreeZeros(start_, size_); }

bool ZeroedPages::Resize(uint64_t size) {
  if (size == size_) return true;
  void* moved = ResizeZeros(start_, size_, size);
  if (moved == nullptr) return false;
  start_ = moved;
  size_ = size;
  return true;
}

}  // namespace symdb
