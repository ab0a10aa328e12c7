#include "core/os/pages.h"

#include "core/os/windows/win32.h"

namespace symdb {

// Huge pages take a privilege, and Windows' heap gives back its pages by itself.
std::unique_ptr<char[]> LargeBuffer(size_t size) {
  return std::make_unique_for_overwrite<char[]>(size);
}
void PrepareHeap() {}
void TrimHeap() {}

// For pages that are not locked, that is what unlocking does.
void ReleasePages(std::string_view mapped) {
  if (!mapped.empty()) VirtualUnlock(const_cast<char*>(mapped.data()), mapped.size());
}

// Windows gives memory only where it is written, but counts all of it against its page file.
void* ReserveZeros(uint64_t size) {
  void* start = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (start == nullptr) win32::Fail();
  return start;
}

void* ResizeZeros(void* start, uint64_t size, uint64_t new_size) {
  void* other = ReserveZeros(new_size);
  if (other != nullptr) FreeZeros(start, size);
  return other;
}

void FreeZeros(void* start, uint64_t /*size*/) { VirtualFree(start, 0, MEM_RELEASE); }

}  // namespace symdb
