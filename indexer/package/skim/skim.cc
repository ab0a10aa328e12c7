#include "indexer/package/skim/skim.h"

#include <algorithm>

#include "core/base/limits.h"
#include "indexer/package/skim/block_search.h"
#include "indexer/package/skim/stretch.h"

namespace symdb {
namespace {

class Ends {
 public:
  Ends(const PackedMember& member, char* space, uint64_t margin)
      : member_(member),
        space_(space),
        head_(std::make_unique<Stretch>(member, 0, 0, space)),
        margin_(margin) {}

  Status Supply(ByteRange range) {
    // The tables of a member that is stored are simply read.
    if (!member_.deflated) return CopyStored(range);
    while (IsNearerToTail(range)) {
      if (tail_ && range.offset >= tail_->start()) {
        if (tail_->Skipped(range)) RETURN_IF_ERROR(Restart(tail_));
        ASSIGN_OR_RETURN(const bool known, tail_->Reach(range));
        if (known) return OkStatus();
        margin_ *= 2;
      }
      RETURN_IF_ERROR(EnterEarlier(range.offset));
    }
    if (head_->Skipped(range)) RETURN_IF_ERROR(Restart(head_));
    return head_->Reach(range).status();
  }

 private:
  Status Restart(std::unique_ptr<Stretch>& stretch) {
    constexpr int kMostRestarts = 4;
    if (++restarts_ > kMostRestarts) return OverLimit("its tables are too scattered to skim");
    stretch = std::make_unique<Stretch>(member_, stretch->bit(), stretch->start(), space_);
    return OkStatus();
  }

  Status CopyStored(ByteRange range) {
    constexpr uint64_t kPage = 64 << 10;
    if (range.size > limits::kTableBytes) return OverLimit("its tables are too large to skim");
    const uint64_t begin = range.offset / kPage * kPage;
    const uint64_t end =
        std::min(member_.size, (range.offset + range.size + kPage - 1) / kPage * kPage);
    if (begin >= copied_.offset && end <= copied_.offset + copied_.size) return OkStatus();
    copied_ = {begin, end - begin};
    RETURN_IF_ERROR(member_.fetch(begin, end));
    return member_.read(begin, space_ + begin, end - begin);
  }

  bool IsNearerToTail(ByteRange range) const {
    const uint64_t end = range.offset + range.size;
    if (only_head_ || end <= head_->position()) return false;
    if (tail_ && head_->position() > tail_->start())
      return false;  // It would write over the head's bytes.
    const uint64_t tail_start = tail_ ? tail_->start() : member_.size;
    return range.offset >= tail_start || tail_start - range.offset < end - head_->position();
  }

  // By the rate of what has been seen of the end, where tables and names pack well.
  uint64_t PackedBytesBackTo(uint64_t offset) const {
    constexpr double kUsualRate = 0.2;
    const auto rate_of = [](uint64_t packed, uint64_t size) {
      return static_cast<double>(packed) / static_cast<double>(size + 1);
    };
    const double rate =
        tail_ ? rate_of(member_.packed_size - tail_->bit() / 8, member_.size - tail_->start())
              : std::min(kUsualRate, rate_of(member_.packed_size, member_.size));
    const uint64_t start = tail_ ? tail_->start() : member_.size;
    return margin_ +
           static_cast<uint64_t>(rate * static_cast<double>(start - std::min(start, offset)));
  }

  // How many bytes the stream gives from this block on. Nothing unless it ends with the member.
  std::optional<uint64_t> LengthFrom(uint64_t bit) const {
    Inflater inflater(member_, bit, 0);
    std::vector<char> scratch(size_t{256} << 10);
    uint64_t length = 0;
    while (!inflater.ended() && length <= member_.size) {
      const size_t count = inflater.Inflate(scratch, member_.packed_size).value_or(0);
      if (count == 0) break;
      length += count;
    }
    return inflater.ended_with_member() && length <= member_.size ? std::optional(length)
                                                                  : std::nullopt;
  }

  Status EnterEarlier(uint64_t offset) {
    constexpr int kMostEntries = 10;
    constexpr uint64_t kSearchedBytes = 2 * limits::kMiB;
    const uint64_t back = PackedBytesBackTo(offset);
    // Where the two ends would meet, the head goes on alone.
    only_head_ = ++entries_ > kMostEntries || back + head_->packed_position() >= searched_from_;
    if (only_head_) return OkStatus();
    searched_from_ -= back;
    RETURN_IF_ERROR(member_.fetch(searched_from_, member_.packed_size));
    std::string packed(std::min(kSearchedBytes, member_.packed_size - searched_from_), '\0');
    RETURN_IF_ERROR(member_.read(searched_from_, packed.data(), packed.size()));
    const std::optional<uint64_t> boundary = FindBlockBoundary(packed);
    const uint64_t bit = 8 * searched_from_ + boundary.value_or(0);
    const std::optional<uint64_t> length = boundary ? LengthFrom(bit) : std::nullopt;
    if (!length) {
      margin_ *= 2;
    } else if (member_.size - *length < head_->position()) {
      only_head_ = true;  // Unknown bytes must not take the place of the head's.
    } else if (!tail_ || bit < tail_->bit()) {
      tail_ = std::make_unique<Stretch>(member_, bit, member_.size - *length, space_);
    }
    return OkStatus();
  }

  const PackedMember& member_;
  char* const space_;
  std::unique_ptr<Stretch> head_;
  std::unique_ptr<Stretch> tail_;
  uint64_t searched_from_ = member_.packed_size;
  uint64_t margin_;
  int entries_ = 0;
  int restarts_ = 0;
  bool only_head_ = false;
  ByteRange copied_;
};

}  // namespace

std::optional<MemberScan> SkimElf(const PackedMember& member, uint64_t margin) {
  constexpr uint64_t kZerosAfter = 4096;
  if (member.size > limits::UnpackedBytes(UINT32_MAX) ||
      (!member.deflated && member.size != member.packed_size))
    return std::nullopt;
  const StatusOr<std::unique_ptr<ZeroedPages>> pages = ZeroedPages::Take(member.size + kZerosAfter);
  if (!pages.ok()) return std::nullopt;
  Ends ends(member, (*pages)->data(), margin);
  Image image({(*pages)->data(), member.size},
              [&ends](ByteRange range) { return ends.Supply(range); });
  MemberScan scan = ScanPartsOfElf(image);
  return scan.problem.ok() ? std::optional(std::move(scan)) : std::nullopt;
}

}  // namespace symdb
