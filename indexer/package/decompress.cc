#include "indexer/package/decompress.h"

#include <bzlib.h>
#include <fcntl.h>
#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_d_forceIgnoreChecksum.
#include <zstd.h>

#include "core/file.h"
#include "core/limits.h"

namespace symdb {
namespace {

constexpr size_t kBufferBytes = size_t{128} << 10;

class ZstdStream : public ByteStream {
 public:
  explicit ZstdStream(std::unique_ptr<ByteStream> packed) : packed_(std::move(packed)) {
    ZSTD_DCtx_reset(context_, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, limits::kZstdWindowLog);
    ZSTD_DCtx_setParameter(context_, ZSTD_d_forceIgnoreChecksum, ZSTD_d_ignoreChecksum);
  }

  StatusOr<std::string_view> Next() override {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    while (output.pos == 0) {
      if (input_.pos == input_.size && !output_was_full_) {
        ASSIGN_OR_RETURN(const std::string_view bytes, packed_->Next());
        if (bytes.empty()) {
          if (in_frame_) return Damaged("its zstd data ends early");
          break;
        }
        input_ = {bytes.data(), bytes.size(), 0};
      }
      const size_t result = ZSTD_decompressStream(context_, &output, &input_);
      if (ZSTD_isError(result) != 0) {
        return Damaged("its zstd data cannot be read: ", ZSTD_getErrorName(result));
      }
      in_frame_ = result != 0;
      output_was_full_ = in_frame_ && output.pos == output.size;
    }
    return std::string_view(buffer_.data(), output.pos);
  }

 private:
  // Its window, up to 128 MB for real packages, is worth keeping from one to the next.
  static ZSTD_DCtx* ThreadContext() {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    return kContext.get();
  }

  std::unique_ptr<ByteStream> packed_;
  ZSTD_DCtx* context_ = ThreadContext();
  ZSTD_inBuffer input_{nullptr, 0, 0};
  std::string buffer_ = std::string(kBufferBytes, '\0');
  bool in_frame_ = false;
  bool output_was_full_ = false;
};

class Bzip2Stream : public ByteStream {
 public:
  Bzip2Stream(File file, ReadMonitor& monitor) : file_(std::move(file)), monitor_(monitor) {}
  ~Bzip2Stream() override {
    if (in_stream_) BZ2_bzDecompressEnd(&state_);
  }

  StatusOr<std::string_view> Next() override {
    state_.next_out = output_.data();
    state_.avail_out = kBufferBytes;
    while (state_.avail_out == kBufferBytes) {
      if (state_.avail_in == 0) {
        ASSIGN_OR_RETURN(const size_t count, file_.Read(input_.data(), kBufferBytes));
        RETURN_IF_ERROR(monitor_.Advance(count));
        state_.next_in = input_.data();
        state_.avail_in = static_cast<unsigned>(count);
        if (count == 0 && in_stream_) return Damaged("it is truncated: its bzip2 data ends early");
      }
      if (!in_stream_) {
        // Like bzip2 itself, ignore padding after the last stream.
        if (state_.avail_in == 0 || *state_.next_in != 'B') break;
        if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) return OverLimit("out of memory");
        in_stream_ = true;
      }
      const int result = BZ2_bzDecompress(&state_);
      if (result == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(&state_);
        in_stream_ = false;
      } else if (result != BZ_OK) {
        return Damaged("its bzip2 data is corrupt");
      }
    }
    return std::string_view(output_.data(), kBufferBytes - state_.avail_out);
  }

 private:
  File file_;
  ReadMonitor& monitor_;
  bz_stream state_{};
  bool in_stream_ = false;
  std::string input_ = std::string(kBufferBytes, '\0');
  std::string output_ = std::string(kBufferBytes, '\0');
};

}  // namespace

std::unique_ptr<ByteStream> DecompressZstd(std::unique_ptr<ByteStream> packed) {
  return std::make_unique<ZstdStream>(std::move(packed));
}

StatusOr<std::unique_ptr<ByteStream>> DecompressBzip2File(const std::string& path,
                                                          ReadMonitor& monitor) {
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY));
  return std::make_unique<Bzip2Stream>(std::move(file), monitor);
}

}  // namespace symdb
