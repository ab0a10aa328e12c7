#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/status.h"
#include "indexer/object/byte_stream.h"

namespace symdb {

// A binary that is read for loading gets its references. Its symbols point into the image, and it
// has no hash, counts or string ABI.
enum class Purpose : uint8_t { kIndexing, kLoading };

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// A binary's bytes, of which only some ranges may be at hand.
//
// A compressed member can be read only from front to back, and a library of 900 MB has perhaps 20
// MB of tables. But the header that locates the tables usually lies after them. So a reader guesses
// which ranges to keep as the bytes go by. If its parser then wants others, the image notes them,
// and the member is read again with those added. A wrong guess costs time and never changes an
// answer.
class Image {
 public:
  // All of a binary that is in memory. Does not copy it.
  explicit Image(std::string_view whole) : size_(whole.size()), pieces_{{0, whole}} {}

  // Keeps `ranges` of a binary of `size` bytes, whose first bytes `head` the caller has already
  // taken from `reader`. The image lasts until this thread's next Capture.
  static StatusOr<Image> Capture(StreamReader& reader, uint64_t size, std::string_view head,
                                 std::vector<ByteRange> ranges);

  // Fails if the range is outside the binary, or was not kept. `what` names it in the error.
  StatusOr<std::string_view> Get(uint64_t offset, uint64_t size, std::string_view what);

  // Notes a range as missing if it was not kept, so that one more pass can fetch many at once.
  void Want(ByteRange range);

  uint64_t size() const { return size_; }
  const std::vector<ByteRange>& missing() const { return missing_; }

 private:
  struct Piece {
    uint64_t offset;
    std::string_view bytes;
  };

  const char* Find(ByteRange range) const;

  uint64_t size_;
  std::vector<Piece> pieces_;
  std::vector<ByteRange> missing_;
};

// This thread's buffer of at least `size` bytes, valid until its next call. Reusing pages costs a
// fraction of faulting in new ones.
char* ScratchBuffer(size_t size);

}  // namespace symdb
