// One of a generation's sorted files, read without RocksDB.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/os/file.h"
#include "db/block_format.h"
#include "db/merged_runs.h"

namespace symdb::db {

// Thread-safe. Every block is checked against its checksum.
class SortedFile {
 public:
  static StatusOr<std::unique_ptr<SortedFile>> Open(const std::string& path);

  // Must not outlive the file.
  std::unique_ptr<RunWalker> NewWalker();

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

 private:
  class BlockWalker;

  struct Block {
    std::string entries;
    std::vector<ListedBlock> listed;  // If it is an index block.
  };
  enum class BlockKind : uint8_t { kIndex, kData };
  StatusOr<std::shared_ptr<const Block>> Read(BlockPlace place, BlockKind kind);

  std::string path_;
  File file_;
  uint64_t size_ = 0;
  std::shared_ptr<const Block> top_index_;

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const Block>> recent_;  // By offset.
};

}  // namespace symdb::db
