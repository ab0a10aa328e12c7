#include "indexer/package/lzma_member.h"

#include <lzma.h>

#include <algorithm>

#include "core/base/limits.h"

namespace symdb {
namespace {

class LzmaStream : public ByteStream {
 public:
  LzmaStream(std::unique_ptr<ByteStream> packed, const ZipEntry& entry)
      : packed_(std::move(packed)), entry_(entry) {}
  LzmaStream(const LzmaStream&) = delete;
  ~LzmaStream() override { lzma_end(&stream_); }

  StatusOr<std::string_view> Next() override {
    if (stream_.internal == nullptr) RETURN_IF_ERROR(Start());
    // The stream need not mark its end.
    if (stream_.total_out == entry_.size) {
      if (crc_ != entry_.crc) return Damaged("its content fails the CRC check");
      return std::string_view();
    }
    output_.resize(std::min<uint64_t>(64 << 10, entry_.size - stream_.total_out));
    stream_.next_out = reinterpret_cast<uint8_t*>(output_.data());
    stream_.avail_out = output_.size();
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) RETURN_IF_ERROR(Refill());
      const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
      if (result != LZMA_OK && (result != LZMA_STREAM_END || stream_.avail_out > 0))
        return Damaged("its compressed data is corrupt");
    }
    crc_ = lzma_crc32(reinterpret_cast<const uint8_t*>(output_.data()), output_.size(), crc_);
    return std::string_view(output_);
  }

 private:
  Status Refill() {
    ASSIGN_OR_RETURN(const std::string_view input, packed_->Next());
    stream_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream_.avail_in = input.size();
    return OkStatus();
  }

  // Two bytes of version and two of length come before the five of properties (APPNOTE 5.8.8).
  Status Start() {
    constexpr size_t kBefore = 4;
    constexpr size_t kProperties = 5;
    constexpr uint64_t kLargestWindow = 256 * limits::kMiB;
    RETURN_IF_ERROR(Refill());
    std::array<lzma_filter, 2> filters = {
        {{LZMA_FILTER_LZMA1, nullptr}, {LZMA_VLI_UNKNOWN, nullptr}}};
    if (stream_.avail_in < kBefore + kProperties ||
        lzma_properties_decode(filters.data(), nullptr, stream_.next_in + kBefore, kProperties) !=
            LZMA_OK)
      return Damaged("its compressed data is corrupt");
    const std::unique_ptr<lzma_options_lzma, decltype(&free)> options(
        static_cast<lzma_options_lzma*>(filters[0].options), free);
    options->dict_size = std::min<uint64_t>(options->dict_size, entry_.size);
    if (options->dict_size > kLargestWindow)
      return OverLimit("its LZMA window passes the limit of ", Grouped(kLargestWindow), " bytes");
    stream_.next_in += kBefore + kProperties;
    stream_.avail_in -= kBefore + kProperties;
    return lzma_raw_decoder(&stream_, filters.data()) == LZMA_OK
               ? OkStatus()
               : Damaged("its compressed data is corrupt");
  }

  const std::unique_ptr<ByteStream> packed_;
  const ZipEntry& entry_;
  lzma_stream stream_ = LZMA_STREAM_INIT;
  std::string output_;
  uint32_t crc_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> UnpackLzmaMember(std::unique_ptr<ByteStream> packed,
                                             const ZipEntry& entry) {
  return std::make_unique<LzmaStream>(std::move(packed), entry);
}

}  // namespace symdb
