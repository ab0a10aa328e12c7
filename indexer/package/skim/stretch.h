// The output of a deflate stream from one block on, written to its place as far as it is needed.
//
// From the middle of a stream, a match may copy what came before the block, and later matches may
// copy that again. So it is inflated twice, after a window of zeros and after one of ones. A byte
// that differs between the two is unknown. Once a whole window's worth is the same, all that
// follows is, and the second inflater is dropped.
#pragma once

#include "indexer/object/image.h"
#include "indexer/package/skim/inflater.h"

namespace symdb {

class Stretch {
 public:
  // The block at `bit` starts with the byte at `offset`. `space` has room for the whole member.
  Stretch(const PackedMember& member, uint64_t bit, uint64_t offset, char* space);

  // Inflates up to the range's end. Returns whether each of its bytes is then in place and known.
  StatusOr<bool> Reach(ByteRange range);

  uint64_t bit() const { return bit_; }
  uint64_t start() const { return start_; }
  uint64_t position() const { return position_; }
  uint64_t packed_position() const { return first_.packed_position(); }
  // Whether it passed over a part of the range without keeping it.
  bool Skipped(ByteRange range) const;

 private:
  Status FetchTowards(uint64_t end);
  Status Step(ByteRange wanted);
  Status MarkUnknown(std::span<const char> piece);

  const PackedMember& member_;
  const uint64_t bit_;
  const uint64_t start_;
  char* const space_;
  Inflater first_;
  std::unique_ptr<Inflater> second_;
  uint64_t position_;
  uint64_t fetched_;  // Packed bytes.
  uint64_t kept_bytes_ = 0;
  std::vector<char> scratch_;
  std::vector<char> second_scratch_;
  std::vector<ByteRange> unknown_;  // In order.
  std::vector<ByteRange> skipped_;  // Likewise.
};

}  // namespace symdb
