// The blocks of RocksDB's sorted files (table format 5), for those who read them without RocksDB.
#pragma once

#include <string>
#include <vector>

#include "db/batch.h"
#include "db/coding.h"

namespace symdb::db {

inline constexpr size_t kFooterBytes = 53;
inline constexpr size_t kBlockChecksumBytes = 4;

Status MalformedBlock();

// Where a stored block is: its bytes, and the one after them that names their compression.
struct BlockPlace {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Gives the place of the file's top index block.
StatusOr<BlockPlace> ReadFooter(std::string_view footer, uint64_t file_size);

uint32_t ChecksumOfBlock(std::string_view stored);

// Gives the entries of a stored block, without the table of restart points.
StatusOr<std::string> UnpackBlock(std::string_view stored);

struct ListedBlock {
  std::string_view bound;  // No key in the block is greater, and every later key is.
  BlockPlace place;        // Within the file, and so is its checksum.
};

// The bounds point into the `entries` of an index block.
StatusOr<std::vector<ListedBlock>> ReadIndexBlock(std::string_view entries, uint64_t file_size);

// Reads the changes in the entries of a data block.
class ChangeReader {
 public:
  explicit ChangeReader(std::string_view entries = {}) : decoder_(entries) {}

  // Null at the end, and at a malformed entry. The key lasts until the next call, and the value as
  // long as the entries.
  const Batch::Change* Next();
  Status status() const { return decoder_.ok() ? OkStatus() : MalformedBlock(); }

 private:
  Decoder decoder_;
  std::string tailed_key_;
  Batch::Change change_{};
};

}  // namespace symdb::db
