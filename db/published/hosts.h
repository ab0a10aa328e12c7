// The addresses of one published index, which are tried in turn, and the cache in front of them.
// Nothing that leaves here is unchecked, and no failure is ever NotFound.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "db/published/cache.h"

namespace symdb::db {

inline constexpr size_t kParallelRequests = 24;

struct FileRequest {
  std::string url;
  uint64_t limit = 0;
  std::string etag;  // Of the copy at hand.
};

struct FetchedFile {
  enum class Kind : uint8_t { kContent, kUnchanged, kAbsent };
  Kind kind = Kind::kContent;
  std::string bytes;
  std::string etag;
};

struct HostOptions {
  std::vector<std::string> addresses;
  std::optional<PublicKey> key;
  std::string cache_folder;
  uint64_t cache_bytes = 0;
  // Must be thread-safe. It fails with Unknown if the host cannot be reached or cannot answer.
  std::function<StatusOr<FetchedFile>(const FileRequest&)> fetch;
};

class Hosts {
 public:
  explicit Hosts(HostOptions options);

  struct FoundHead {
    PublishedHead head;
    bool offline = false;               // It comes from the cache.
    std::vector<std::string> warnings;  // Why addresses were passed over.
  };
  // Call it once, before the others.
  StatusOr<FoundHead> FindHead();

  // As it may be shown.
  std::string address() const;

  // These are thread-safe.
  PieceCache& cache() { return cache_; }
  StatusOr<std::string> Download(const Digest& digest, uint64_t size);

 private:
  // A head that a key has vouched for is kept apart, so that no unchecked one can replace it.
  std::string CacheName(const std::string& address) const;
  StatusOr<PublishedHead> Decode(std::string_view file) const;
  StatusOr<PublishedHead> AskForHead(const std::string& address, const PublishedHead* newest_seen,
                                     std::vector<std::string>& warnings);

  const HostOptions options_;
  PieceCache cache_;
  std::atomic<size_t> current_ = 0;  // The address that answered last.
  Status unreachable_;               // If no address gave a head.
};

}  // namespace symdb::db
