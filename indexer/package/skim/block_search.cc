#include "indexer/package/skim/block_search.h"

#include <zlib.h>

#include <array>
#include <vector>

#include "core/base/bytes.h"

namespace symdb {
namespace {

// At least 56 bits, with zeros past the end.
uint64_t BitsAt(std::string_view packed, uint64_t bit) {
  return StructAt<uint64_t>(packed, bit / 8) >> bit % 8;
}

// A block with codes of its own, which is not the last (RFC 1951, 3.2.7). The lengths of the code
// for its code lengths must use up the code space exactly.
bool LooksLikeDynamicBlock(std::string_view packed, uint64_t bit) {
  constexpr unsigned kMostCodes = 29;
  constexpr unsigned kWholeSpace = 128;
  const uint64_t head = BitsAt(packed, bit);
  if ((head & 7) != 4 || (head >> 3 & 31) > kMostCodes || (head >> 8 & 31) > kMostCodes)
    return false;
  unsigned space = 0;
  for (uint64_t i = 0; i < (head >> 13 & 15) + 4; ++i) {
    const unsigned length = BitsAt(packed, bit + 17 + 3 * i) & 7;
    if (length != 0) space += kWholeSpace >> length;
  }
  return space == kWholeSpace;
}

// Its three bits and their padding are zeros, and its length is followed by the complement.
bool LooksLikeStoredBlock(std::string_view packed, uint64_t bit) {
  constexpr uint64_t kLastStart = 5;
  if (bit % 8 != kLastStart) return false;
  const uint64_t bits = BitsAt(packed, bit);
  return (bits & 7) == 0 && (bits >> 3 & 0xffff) != 0 &&
         ((bits >> 3 ^ bits >> 19) & 0xffff) == 0xffff;
}

// zlib can stop at the end of a block, and ISA-L cannot.
class BlockSkipper {
 public:
  BlockSkipper() : ready_(inflateInit2(&stream_, -MAX_WBITS) == Z_OK) {}
  BlockSkipper(const BlockSkipper&) = delete;
  ~BlockSkipper() { inflateEnd(&stream_); }

  // Where the third block starts, if two whole ones start at `bit`.
  std::optional<uint64_t> SkipTwo(std::string_view packed, uint64_t bit) {
    constexpr int kAtBoundary = 128;
    constexpr int kInLastBlock = 64;
    if (!ready_ || inflateReset(&stream_) != Z_OK) return std::nullopt;
    const auto* bytes = reinterpret_cast<const uint8_t*>(packed.data());
    inflatePrime(&stream_, static_cast<int>(8 - bit % 8), bytes[bit / 8] >> bit % 8);
    inflateSetDictionary(&stream_, scratch_.data(), 1U << MAX_WBITS);
    stream_.next_in = const_cast<uint8_t*>(bytes) + bit / 8 + 1;
    stream_.avail_in = packed.size() - bit / 8 - 1;
    for (int blocks = 0; blocks < 2;) {
      stream_.next_out = scratch_.data();
      stream_.avail_out = scratch_.size();
      if (inflate(&stream_, Z_BLOCK) != Z_OK || (stream_.data_type & kInLastBlock) != 0)
        return std::nullopt;
      blocks += int{(stream_.data_type & kAtBoundary) != 0};
    }
    return 8 * (packed.size() - stream_.avail_in) - (stream_.data_type & 7);
  }

 private:
  z_stream stream_{};
  const bool ready_;
  std::vector<uint8_t> scratch_ = std::vector<uint8_t>(size_t{256} << 10);
};

}  // namespace

std::optional<uint64_t> FindBlockBoundary(std::string_view packed) {
  constexpr int kMostFalseStarts = 4096;
  BlockSkipper skipper;
  int starts = 0;
  for (uint64_t bit = 0; bit + 64 < 8 * packed.size() && starts < kMostFalseStarts; ++bit) {
    if (!LooksLikeDynamicBlock(packed, bit) && !LooksLikeStoredBlock(packed, bit)) continue;
    if (const std::optional<uint64_t> boundary = skipper.SkipTwo(packed, bit)) return boundary;
    ++starts;
  }
  return std::nullopt;
}

}  // namespace symdb
