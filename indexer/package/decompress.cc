#include "indexer/package/decompress.h"

#define ZSTD_STATIC_LINKING_ONLY  // For the block-by-block interface.
#include <zstd.h>

#include "core/base/limits.h"
#include "core/os/pages.h"

namespace symdb {
namespace {

// zstd's streaming interface copies all output once more, out of its window. Block by block, the
// output is read where it lies, and most of it is never looked at.
class ZstdStream : public ByteStream {
 public:
  explicit ZstdStream(std::unique_ptr<ByteStream> packed)
      : packed_(std::move(packed)), input_(*packed_) {
    ZSTD_DCtx_reset(space_.context.get(), ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(space_.context.get(), ZSTD_d_forceIgnoreChecksum, ZSTD_d_ignoreChecksum);
  }

  StatusOr<std::string_view> Next() override {
    while (true) {
      const size_t wanted = in_frame_ ? ZSTD_nextSrcSizeToDecompress(space_.context.get()) : 0;
      if (wanted == 0) {
        if (input_.Peek(1).empty()) {
          RETURN_IF_ERROR(input_.status());
          return std::string_view();
        }
        RETURN_IF_ERROR(BeginFrame());
        continue;
      }
      block_.resize(std::max(block_.size(), wanted));
      if (!input_.Read(block_.data(), wanted)) return EndsEarly();
      if (ring_size_ - at_ < ZSTD_BLOCKSIZE_MAX) at_ = 0;
      char* out = space_.ring.get() + at_;
      const size_t count = ZSTD_decompressContinue(space_.context.get(), out, ring_size_ - at_,
                                                   block_.data(), wanted);
      if (ZSTD_isError(count) != 0) return Unreadable(count);
      at_ += count;
      if (count > 0) return std::string_view(out, count);
    }
  }

 private:
  // Its window, up to 128 MB for real packages, is worth keeping from one to the next.
  struct Space {
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
    std::unique_ptr<char[]> ring;
    size_t capacity = 0;
  };

  static Space& ThreadSpace() {
    thread_local Space space;
    return space;
  }

  static Status Unreadable(size_t code) {
    return Damaged("its zstd data cannot be read: ", ZSTD_getErrorName(code));
  }
  Status EndsEarly() const {
    return input_.status().ok() ? Damaged("its zstd data ends early") : input_.status();
  }

  Status BeginFrame() {
    const std::string_view head = input_.Peek(ZSTD_FRAMEHEADERSIZE_MAX);
    ZSTD_frameHeader header;
    const size_t result = ZSTD_getFrameHeader(&header, head.data(), head.size());
    if (result != 0) return ZSTD_isError(result) != 0 ? Unreadable(result) : EndsEarly();
    in_frame_ = header.frameType == ZSTD_frame;
    if (!in_frame_)
      return input_.Read(nullptr, ZSTD_SKIPPABLEHEADERSIZE + header.frameContentSize) ? OkStatus()
                                                                                      : EndsEarly();
    if (header.windowSize > uint64_t{1} << limits::kZstdWindowLog)
      return OverLimit("its zstd window passes the limit of ",
                       Grouped(uint64_t{1} << limits::kZstdWindowLog), " bytes");
    ring_size_ = header.windowSize + size_t{4} * ZSTD_BLOCKSIZE_MAX;
    if (ring_size_ > space_.capacity) {
      space_.ring.reset();
      space_.ring = LargeBuffer(space_.capacity = ring_size_);
    }
    at_ = 0;
    ZSTD_decompressBegin(space_.context.get());
    return OkStatus();
  }

  std::unique_ptr<ByteStream> packed_;
  StreamReader input_;
  Space& space_ = ThreadSpace();
  std::string block_;
  size_t ring_size_ = 0;
  size_t at_ = 0;
  bool in_frame_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> DecompressZstd(std::unique_ptr<ByteStream> packed) {
  return std::make_unique<ZstdStream>(std::move(packed));
}

}  // namespace symdb
