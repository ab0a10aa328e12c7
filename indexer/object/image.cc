#include "indexer/object/image.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/large_buffer.h"
#include "core/limits.h"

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

char* ScratchBuffer(size_t size) {
  // Only touched pages count, so the usual size is generous; a larger buffer is not kept.
  constexpr size_t kUsual = 96 * limits::kMiB;
  thread_local std::unique_ptr<char[]> buffer;
  thread_local size_t capacity = 0;
  if (size > capacity || (capacity > kUsual && size <= kUsual)) {
    capacity = std::max(size, kUsual);
    buffer.reset();
    buffer = LargeBuffer(capacity);
  }
  return buffer.get();
}

StatusOr<Image> Image::Capture(StreamReader& reader, uint64_t size, std::string_view head,
                               std::vector<ByteRange> ranges) {
  ranges.push_back({0, head.size()});
  ranges = Coalesce(std::move(ranges), size);
  uint64_t total = 0;
  for (const ByteRange& range : ranges) total += range.size;
  if (total > limits::kTableBytes) {
    return OverLimit("its tables pass the limit of ", Grouped(limits::kTableBytes), " bytes");
  }

  Image image("");
  image.size_ = size;
  image.pieces_.clear();
  char* out = ScratchBuffer(total);
  for (const ByteRange& range : ranges) {
    const uint64_t known = range.offset == 0 ? head.copy(out, range.size) : 0;
    if (!reader.SkipTo(range.offset + known) || !reader.Read(out + known, range.size - known)) {
      return Damaged("it is shorter than its stated size");
    }
    image.pieces_.push_back({range.offset, {out, range.size}});
    out += range.size;
  }
  return image;
}

const char* Image::Find(ByteRange range) const {
  for (const Piece& piece : pieces_) {
    if (range.offset >= piece.offset && range.size <= piece.bytes.size() &&
        range.offset - piece.offset <= piece.bytes.size() - range.size) {
      return piece.bytes.data() + (range.offset - piece.offset);
    }
  }
  return nullptr;
}

void Image::Want(ByteRange range) {
  if (range.offset >= size_ || range.size == 0) return;
  range.size = std::min(range.size, size_ - range.offset);
  if (Find(range) == nullptr) missing_.push_back(range);
}

StatusOr<std::string_view> Image::Get(uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > size_ || size > size_ - offset) {
    return Damaged(what, " lies past the end of the file");
  }
  if (size == 0) return std::string_view();
  if (const char* bytes = Find({offset, size})) return std::string_view(bytes, size);
  constexpr uint64_t kReadAhead = 4 * limits::kMiB;  // For tables that are walked entry by entry.
  missing_.push_back({offset, size + kReadAhead});
  return OverLimit(what, " is too scattered to read from a stream");
}

}  // namespace symdb
