#include "indexer/package/skim/inflater.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace symdb {

Inflater::Inflater(const PackedMember& member, uint64_t bit, char window)
    : member_(member),
      state_(std::make_unique<inflate_state>()),
      next_(bit / 8),
      bits_to_skip_(bit % 8) {
  isal_inflate_init(state_.get());
  if (bit == 0) return;
  std::vector<uint8_t> bytes(ISAL_DEF_HIST_SIZE, window);
  isal_inflate_set_dict(state_.get(), bytes.data(), bytes.size());
}

Inflater::~Inflater() = default;

bool Inflater::ended() const { return state_->block_state == ISAL_BLOCK_FINISH; }

bool Inflater::ended_with_member() const {
  return ended() && next_ == member_.packed_size && state_->avail_in == 0 &&
         state_->read_in_length < 8;
}

Status Inflater::Refill(uint64_t limit) {
  const size_t count = std::min<uint64_t>(input_.size(), limit - next_);
  RETURN_IF_ERROR(member_.read(next_, reinterpret_cast<char*>(input_.data()), count));
  next_ += count;
  state_->next_in = input_.data();
  state_->avail_in = count;
  if (bits_to_skip_ == 0) return OkStatus();
  state_->read_in = *state_->next_in++ >> bits_to_skip_;
  state_->read_in_length = static_cast<int32_t>(8 - std::exchange(bits_to_skip_, 0));
  --state_->avail_in;
  return OkStatus();
}

StatusOr<size_t> Inflater::Inflate(std::span<char> out, uint64_t limit) {
  limit = std::min(limit, member_.packed_size);
  state_->next_out = reinterpret_cast<uint8_t*>(out.data());
  state_->avail_out = out.size();
  while (state_->avail_out > 0 && !ended()) {
    if (state_->avail_in == 0 && next_ < limit) RETURN_IF_ERROR(Refill(limit));
    const bool has_input = state_->avail_in > 0;
    const uint32_t room = state_->avail_out;
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK)
      return Damaged("its compressed data is corrupt");
    if (!has_input && state_->avail_out == room && next_ >= limit) break;
  }
  return out.size() - state_->avail_out;
}

}  // namespace symdb
