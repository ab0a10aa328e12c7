#pragma once

#include <vector>

#include "core/records/artifact.h"

namespace symdb {

struct PlatformCount {
  Ecosystem ecosystem = Ecosystem::kConda;
  Platform platform;
  uint64_t artifacts = 0;

  bool operator==(const PlatformCount&) const = default;
};

// What an index holds, kept up to date by its writer so that no answer has to count.
struct Totals {
  uint64_t packages = 0;
  uint64_t artifacts = 0;
  uint64_t wheels = 0;  // The other artifacts are conda's.
  uint64_t packed_bytes = 0;
  uint64_t binaries = 0;
  uint64_t static_archives = 0;  // Among the binaries.
  uint64_t unreadable = 0;
  uint64_t skipped = 0;
  uint64_t exports = 0;  // Occurrences, in every binary.
  uint64_t imports = 0;
  uint64_t tables = 0;                   // Distinct within a family.
  uint64_t names = 0;                    // Distinct.
  std::vector<PlatformCount> platforms;  // Sorted.

  // Adds (+1) or takes away (-1) all that follows from the artifact alone.
  void Count(const Artifact& artifact, int sign);

  bool operator==(const Totals&) const = default;
};

}  // namespace symdb
