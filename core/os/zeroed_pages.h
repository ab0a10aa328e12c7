#pragma once

#include <cstdint>
#include <memory>

#include "core/base/status.h"

namespace symdb {

// A range of addresses that reads as zeros, and takes memory only where it is written.
//
// Clearing a page costs a fraction of faulting in a new one. So each thread keeps the first
// kReusedBytes of the range that it used last, for its next.
class ZeroedPages {
 public:
  static constexpr uint64_t kReusedBytes = uint64_t{32} << 20;

  static StatusOr<std::unique_ptr<ZeroedPages>> Take(uint64_t size);
  // The caller has cleared all that it wrote below kReusedBytes.
  static void GiveBack(std::unique_ptr<ZeroedPages> pages);

  ZeroedPages(void* start, uint64_t size) : start_(start), size_(size) {}
  ZeroedPages(const ZeroedPages&) = delete;
  ~ZeroedPages();

  char* data() const { return static_cast<char*>(start_); }

 private:
  bool Resize(uint64_t size);

  void* start_;
  uint64_t size_;
};

}  // namespace symdb
