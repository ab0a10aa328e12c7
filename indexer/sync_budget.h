// How much one sync may take. What is left over is taken by the next.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace symdb {

struct SyncBudget {
  using Clock = std::chrono::steady_clock;

  uint64_t bytes = UINT64_MAX;  // Of packages. Listings do not count.
  std::optional<std::chrono::duration<double>> time;
  Clock::time_point start = Clock::now();

  bool IsTimeUp() const { return time && Clock::now() - start >= *time; }
  // Otherwise a first night could go by with nothing indexed.
  bool IsListingTimeUp() const { return time && Clock::now() - start >= *time / 2; }
};

}  // namespace symdb
