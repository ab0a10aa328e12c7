#include "indexer/object/image.h"

#include <algorithm>
#include <cstring>

#include "core/base/limits.h"

namespace symdb {
namespace {

// Sorted, disjoint and inside the binary.
std::vector<ByteRange> Coalesce(std::vector<ByteRange> ranges, uint64_t size) {
  std::sort(ranges.begin(), ranges.end(),
            [](const ByteRange& a, const ByteRange& b) { return a.offset < b.offset; });
  std::vector<ByteRange> merged;
  for (const ByteRange& range : ranges) {
    if (range.offset >= size || range.size == 0) continue;
    const uint64_t end = range.offset + std::min(range.size, size - range.offset);
    if (merged.empty() || range.offset > merged.back().offset + merged.back().size) {
      merged.push_back({range.offset, 0});
    }
    merged.back().size = std::max(merged.back().size, end - merged.back().offset);
  }
  return merged;
}

}  // namespace

StatusOr<Image> Image::Sparse(uint64_t size, std::string_view head) {
  constexpr uint64_t kZerosAfter = 4096;
  constexpr uint64_t kLargest = limits::UnpackedBytes(UINT32_MAX);
  if (size > kLargest) return OverLimit("it passes the limit of ", Grouped(kLargest), " bytes");
  head = head.substr(0, size);
  Image image(head);
  ASSIGN_OR_RETURN(image.pages_, ZeroedPages::Take(size + kZerosAfter));
  head.copy(image.pages_->data(), head.size());
  image.bytes_ = {image.pages_->data(), size};
  return image;
}

Image::~Image() {
  if (!pages_) return;
  for (const ByteRange& range : Coalesce(kept_, ZeroedPages::kReusedBytes))
    std::memset(pages_->data() + range.offset, 0, range.size);
  ZeroedPages::GiveBack(std::move(pages_));
}

Status Image::Keep(StreamReader& reader, std::vector<ByteRange> ranges) {
  const uint64_t head_size = kept_[0].size;
  const uint64_t start = reader.position() - head_size;
  ranges.push_back(kept_[0]);
  ranges = Coalesce(std::move(ranges), size());
  uint64_t total = 0;
  for (const ByteRange& range : ranges) total += range.size;
  if (total > limits::kTableBytes)
    return OverLimit("its tables pass the limit of ", Grouped(limits::kTableBytes), " bytes");

  kept_ = std::move(ranges);
  for (const ByteRange& range : kept_) {
    const uint64_t begin = std::max(range.offset, head_size);
    const uint64_t end = range.offset + range.size;
    if (!reader.SkipTo(start + begin) || !reader.Read(pages_->data() + begin, end - begin))
      return Damaged("it is shorter than its stated size");
  }
  return OkStatus();
}

bool Image::IsKept(ByteRange range) const {
  return std::ranges::any_of(kept_, [range](const ByteRange& kept) {
    return range.offset >= kept.offset && range.offset + range.size <= kept.offset + kept.size;
  });
}

void Image::Want(ByteRange range) {
  if (range.offset >= size() || range.size == 0) return;
  range.size = std::min(range.size, size() - range.offset);
  if (!IsKept(range)) missing_.push_back(range);
}

StatusOr<std::string_view> Image::Get(uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes_.size() || size > bytes_.size() - offset)
    return Damaged(what, " lies past the end of the file");
  if (size != 0 && supply_) RETURN_IF_ERROR(supply_({offset, size}));
  if (size == 0 || supply_ || IsKept({offset, size})) return bytes_.substr(offset, size);
  constexpr uint64_t kReadAhead = 4 * limits::kMiB;  // For tables that are walked entry by entry.
  missing_.push_back({offset, size + kReadAhead});
  return OverLimit(what, " is too scattered to read from a stream");
}

}  // namespace symdb
