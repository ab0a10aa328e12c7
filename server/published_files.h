// The files of a published index, made from the index that is being served.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "db/published/edition.h"

namespace symdb {

// Thread-safe.
class PublishedFiles {
 public:
  explicit PublishedFiles(std::optional<db::SecretKey> key) : key_(key) {}

  static bool IsOne(std::string_view path);

  // `path` has no slash in front. The first call for a generation reads its new sorted files, and
  // other calls wait for that. Empty if there is no such file.
  StatusOr<std::optional<std::string>> Read(const db::Generation& generation,
                                            std::string_view path);

  // Whether Read would answer without a wait.
  bool IsReady(const db::Generation& generation);
  // Lets go of the files of generations that were replaced a while ago.
  void DropOldFiles();

 private:
  struct Retired {
    std::shared_ptr<const db::CutFile> file;
    std::chrono::steady_clock::time_point since;
  };

  Status Follow(const db::Generation& generation);

  const std::optional<db::SecretKey> key_;
  std::mutex mutex_;
  std::weak_ptr<const db::Store> store_;
  std::string head_;
  db::CutFiles files_;
  std::vector<Retired> retired_;  // For readers that began with an earlier head.
};

}  // namespace symdb
