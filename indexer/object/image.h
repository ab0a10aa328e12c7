#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <functional>
#include "core/base/status.h"
#include "core/os/zeroed_pages.h"
#include "indexer/object/byte_stream.h"

namespace symdb {

// A binary that is read for loading gets its references. Its symbols point into the image, and it
// has no hash, counts or string ABI.
enum class Purpose : uint8_t { kIndexing, kLoading };

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// A binary's bytes at their own offsets, of which only some ranges may be present.
//
// LLVM's readers want a whole file in memory. But a compressed member can be read only from front
// to back, and a library of 900 MB has perhaps 20 MB of tables. So an image reserves addresses for
// the whole file, and a reader keeps just the ranges that it expects to need as the bytes go by.
// The rest reads as zeros and takes no memory.
//
// The header that locates the tables often lies after them, so the reader's guess can be wrong. It
// asks with Get before it lets LLVM look at a range. If that is absent the image notes it, and the
// member is read again with the range added. A wrong guess costs time and never changes an answer.
class Image {
 public:
  // All of a binary that is in memory. Does not copy it.
  explicit Image(std::string_view whole) : bytes_(whole), kept_{{0, whole.size()}} {}

  // One whose bytes `supply` puts in place as each range is asked for. No checksum covers them, so
  // a reader checks what it can.
  using Supply = std::function<Status(ByteRange)>;
  Image(std::string_view space, Supply supply) : bytes_(space), supply_(std::move(supply)) {}

  // A binary of `size` bytes, of which only `head` is present so far. A page of zeros follows its
  // end, which stops those of LLVM's scans that only look for a terminator.
  static StatusOr<Image> Sparse(uint64_t size, std::string_view head);

  Image(Image&&) = default;
  ~Image();

  // Reads `ranges` into a sparse image. `reader` stands right after the head, and is used up.
  Status Keep(StreamReader& reader, std::vector<ByteRange> ranges);

  // Fails if the range is outside the binary, or was not kept. `what` names it in the error.
  StatusOr<std::string_view> Get(uint64_t offset, uint64_t size, std::string_view what);

  // Notes a range as missing if it was not kept, so that one more pass can fetch many at once.
  void Want(ByteRange range);

  std::string_view bytes() const { return bytes_; }  // For LLVM.
  bool is_unchecked() const { return supply_ != nullptr; }
  uint64_t size() const { return bytes_.size(); }
  uint64_t OffsetOf(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bytes_.data());
  }
  const std::vector<ByteRange>& missing() const { return missing_; }

 private:
  bool IsKept(ByteRange range) const;

  std::unique_ptr<ZeroedPages> pages_;  // Null unless it is sparse.
  std::string_view bytes_;
  Supply supply_;
  std::vector<ByteRange> kept_;
  std::vector<ByteRange> missing_;
};

}  // namespace symdb
