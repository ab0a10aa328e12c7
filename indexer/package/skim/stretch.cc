#include "indexer/package/skim/stretch.h"

#include <algorithm>

#include <cstring>
#include "core/base/limits.h"

namespace symdb {
namespace {

constexpr size_t kStepBytes = size_t{128} << 10;
constexpr uint64_t kWindowBytes = 32 << 10;

uint64_t EndOf(ByteRange range) { return range.offset + range.size; }

bool Overlaps(const std::vector<ByteRange>& sorted, ByteRange range) {
  const auto next = std::ranges::upper_bound(sorted, range.offset, {}, EndOf);
  return next != sorted.end() && next->offset < EndOf(range);
}

// Those that lie within `slack` of each other are joined, which keeps the list short.
void AddRange(std::vector<ByteRange>& sorted, ByteRange range, uint64_t slack) {
  if (!sorted.empty() && EndOf(sorted.back()) + slack >= range.offset) {
    sorted.back().size = EndOf(range) - sorted.back().offset;
  } else {
    sorted.push_back(range);
  }
}

}  // namespace

Stretch::Stretch(const PackedMember& member, uint64_t bit, uint64_t offset, char* space)
    : member_(member),
      bit_(bit),
      start_(offset),
      space_(space),
      first_(member, bit, 0),
      second_(bit == 0 ? nullptr : std::make_unique<Inflater>(member, bit, -1)),
      position_(offset),
      fetched_(bit == 0 ? 0 : member.packed_size),
      scratch_(kStepBytes),
      second_scratch_(bit == 0 ? 0 : kStepBytes) {}

bool Stretch::Skipped(ByteRange range) const { return Overlaps(skipped_, range); }

// By the rate so far. Symbol tables pack to about a sixth.
Status Stretch::FetchTowards(uint64_t end) {
  constexpr uint64_t kLeastBytes = 64 << 10;
  constexpr double kUsualRate = 0.17;
  const double rate = position_ < limits::kMiB
                          ? kUsualRate
                          : static_cast<double>(fetched_) / static_cast<double>(position_);
  const uint64_t more = kLeastBytes + fetched_ / 8 +
                        static_cast<uint64_t>(rate * static_cast<double>(end - position_));
  const uint64_t from = std::exchange(fetched_, std::min(fetched_ + more, member_.packed_size));
  return member_.fetch(from, fetched_);
}

Status Stretch::MarkUnknown(std::span<const char> piece) {
  constexpr uint64_t kSlack = 256;
  const std::span<char> other = std::span(second_scratch_).first(piece.size());
  ASSIGN_OR_RETURN(const size_t count, second_->Inflate(other, fetched_));
  if (count != piece.size()) return Damaged("two readings of its compressed data differ in length");
  for (size_t at = 0; at < count; at += kSlack) {
    const size_t size = std::min<size_t>(kSlack, count - at);
    if (std::memcmp(&piece[at], &other[at], size) != 0)
      AddRange(unknown_, {position_ + at, size}, 0);
  }
  const uint64_t last_unknown = unknown_.empty() ? start_ : EndOf(unknown_.back());
  if (position_ + count - last_unknown >= kWindowBytes) second_.reset();
  return OkStatus();
}

// What lies on the way is kept too, up to a point, since the next table is likely to be there.
Status Stretch::Step(ByteRange wanted) {
  constexpr uint64_t kKeptOnTheWay = 64 * limits::kMiB;
  const size_t size = std::min<uint64_t>(kStepBytes, member_.size - position_);
  const bool keep = kept_bytes_ < kKeptOnTheWay || position_ + size > wanted.offset;
  const std::span<char> out(keep ? space_ + position_ : scratch_.data(), size);
  ASSIGN_OR_RETURN(const size_t count, first_.Inflate(out, fetched_));
  if (count == 0 && (first_.ended() || fetched_ == member_.packed_size))
    return Damaged("its compressed data ends early");
  if (second_) RETURN_IF_ERROR(MarkUnknown(out.first(count)));
  if (keep) kept_bytes_ += count;
  if (!keep && count > 0) AddRange(skipped_, {position_, count}, 0);
  position_ += count;
  if (kept_bytes_ > limits::kTableBytes) return OverLimit("its tables are too large to skim");
  return count < size && position_ < EndOf(wanted) ? FetchTowards(EndOf(wanted)) : OkStatus();
}

StatusOr<bool> Stretch::Reach(ByteRange range) {
  while (position_ < EndOf(range)) RETURN_IF_ERROR(Step(range));
  return range.offset >= start_ && !Skipped(range) && !Overlaps(unknown_, range);
}

}  // namespace symdb
