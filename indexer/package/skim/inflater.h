#pragma once

#include <memory>
#include <span>
#include <vector>

#include "indexer/package/skim/packed_member.h"

struct inflate_state;

namespace symdb {

// Inflates a member from the start of any of its blocks.
class Inflater {
 public:
  // The 32 kB before that block, which its matches may copy, are taken to be all `window`. The
  // member must outlive it.
  Inflater(const PackedMember& member, uint64_t bit, char window);
  ~Inflater();

  // Fills `out`, unless the stream ends first or would have to read past `limit`. Gives how much.
  StatusOr<size_t> Inflate(std::span<char> out, uint64_t limit);

  uint64_t packed_position() const { return next_; }  // Up to which it has read.
  bool ended() const;
  bool ended_with_member() const;  // No byte is left over.

 private:
  Status Refill(uint64_t limit);

  const PackedMember& member_;
  const std::unique_ptr<inflate_state> state_;
  std::vector<uint8_t> input_ = std::vector<uint8_t>(size_t{64} << 10);
  uint64_t next_;
  unsigned bits_to_skip_;
};

}  // namespace symdb
