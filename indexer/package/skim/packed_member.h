#pragma once

#include <functional>

#include "core/base/status.h"

namespace symdb {

// A member's bytes as the archive holds them, of which only some may be at hand.
struct PackedMember {
  uint64_t packed_size = 0;
  uint64_t size = 0;
  bool deflated = true;  // Otherwise it is stored.
  // Brings a range to hand, in one request if it is on a server.
  std::function<Status(uint64_t begin, uint64_t end)> fetch;
  // Of a range that is at hand.
  std::function<Status(uint64_t begin, char* out, size_t count)> read;
};

}  // namespace symdb
