// What was fetched from published indexes, on the user's disk. Processes may share it. It is only
// a help: whatever cannot be read or written is fetched again.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "db/published/layout.h"

namespace symdb::db {

// Thread-safe.
class PieceCache {
 public:
  // An empty folder keeps nothing. Heads do not count towards the limit, and are never dropped.
  PieceCache(std::string folder, uint64_t limit_bytes)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

  // Empty if it is not there, or damaged.
  std::optional<std::string> Get(const Digest& digest) const;
  bool Has(const Digest& digest) const;
  void Put(const Digest& digest, std::string_view bytes);

  struct KeptHead {
    std::string etag;
    std::string file;
  };
  KeptHead GetHead(std::string_view name) const;  // Empty if there is none.
  Status PutHead(std::string_view name, const KeptHead& head) const;

 private:
  std::string PathOf(const Digest& digest) const;
  std::string PathOfHead(std::string_view name) const;
  // Drops what was used longest ago, if the cache would pass its limit. Returns its size.
  uint64_t MakeRoom(uint64_t wanted) const;

  const std::string folder_;
  const uint64_t limit_bytes_;
  std::mutex mutex_;
  std::optional<uint64_t> size_;  // Measured at the first write.
};

}  // namespace symdb::db
