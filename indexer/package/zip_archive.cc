#include "indexer/package/zip_archive.h"

#include <isa-l/igzip_lib.h>
#include <zip.h>

#include "core/limits.h"
#include "indexer/package/collector.h"

namespace symdb {
namespace {

constexpr size_t kFirstRead = 512;
constexpr size_t kFullRead = size_t{128} << 10;

// A member as libzip gives it: raw, or decoded and checked.
class LibzipStream : public ByteStream {
 public:
  LibzipStream(zip_file_t* file, uint64_t size, ReadMonitor& monitor)
      : file_(file, zip_fclose), left_(size), monitor_(monitor) {}

  StatusOr<std::string_view> Next() override {
    buffer_.resize(buffer_.empty() ? kFirstRead
                                   : std::max(buffer_.size(), std::min(kFullRead, left_)));
    const zip_int64_t count = zip_fread(file_.get(), buffer_.data(), buffer_.size());
    if (count < 0) return Damaged(zip_file_strerror(file_.get()));
    if (static_cast<uint64_t>(count) > left_ || (count == 0 && left_ != 0)) {
      return Damaged("its size differs from the one in the zip directory");
    }
    left_ -= count;
    RETURN_IF_ERROR(monitor_.Advance(count));
    return std::string_view(buffer_.data(), count);
  }

 private:
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  uint64_t left_;
  ReadMonitor& monitor_;
  std::string buffer_;
};

class InflateStream : public ByteStream {
 public:
  InflateStream(std::unique_ptr<ByteStream> packed, const ZipEntry& entry)
      : packed_(std::move(packed)), entry_(entry) {
    isal_inflate_init(&space_.state);
    space_.state.crc_flag = ISAL_GZIP_NO_HDR;  // Raw deflate, with a CRC-32 of the output.
  }

  StatusOr<std::string_view> Next() override {
    inflate_state& state = space_.state;
    while (state.block_state != ISAL_BLOCK_FINISH) {
      if (state.avail_in == 0 && !output_was_full_) {
        ASSIGN_OR_RETURN(const std::string_view input, packed_->Next());
        if (input.empty()) return Damaged("its compressed data ends early");
        state.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
        state.avail_in = static_cast<uint32_t>(input.size());
      }
      state.next_out = space_.output;
      state.avail_out = sizeof space_.output;
      if (isal_inflate(&state) != ISAL_DECOMP_OK) return Damaged("its compressed data is corrupt");
      const size_t count = sizeof space_.output - state.avail_out;
      output_was_full_ = state.avail_out == 0;
      produced_ += count;
      if (produced_ > entry_.size) break;
      if (count > 0) return std::string_view(reinterpret_cast<char*>(space_.output), count);
    }
    if (produced_ != entry_.size)
      return Damaged("its size differs from the one in the zip directory");
    if (state.crc != entry_.crc) return Damaged("its content fails the CRC check");
    return std::string_view();
  }

 private:
  struct Space {
    inflate_state state;
    uint8_t output[256 << 10];
  };
  static Space& ThreadSpace() {
    thread_local const auto kSpace = std::make_unique<Space>();
    return *kSpace;
  }

  std::unique_ptr<ByteStream> packed_;
  const ZipEntry& entry_;
  Space& space_ = ThreadSpace();
  uint64_t produced_ = 0;
  bool output_was_full_ = false;
};

}  // namespace

void ZipArchive::Closer::operator()(zip* archive) const { zip_discard(archive); }

StatusOr<ZipArchive> ZipArchive::Open(const std::string& path) {
  int code = 0;
  ZipArchive archive;
  archive.zip_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
  if (archive.zip_) return archive;
  if (code == ZIP_ER_NOZIP)
    return Damaged("it is truncated: the zip directory at its end is missing");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const Status status = Damaged("its zip directory cannot be read: ", zip_error_strerror(&error));
  zip_error_fini(&error);
  return status;
}

StatusOr<std::vector<ZipEntry>> ZipArchive::List() const {
  const auto count = static_cast<uint64_t>(zip_get_num_entries(zip_.get(), 0));
  RETURN_IF_ERROR(CheckPackageSize(0, count, 0));
  std::vector<ZipEntry> entries;
  for (uint64_t i = 0; i < count; ++i) {
    zip_stat_t facts;
    if (zip_stat_index(zip_.get(), i, ZIP_FL_ENC_RAW, &facts) != 0) {
      return Damaged("its zip directory cannot be read: ", zip_strerror(zip_.get()));
    }
    const std::string_view name = facts.name;
    if (name.size() > limits::kMemberPathBytes) {
      return OverLimit("a member's path passes the limit of ", limits::kMemberPathBytes, " bytes");
    }
    if (facts.encryption_method != ZIP_EM_NONE) return Damaged(name, ": it is encrypted");
    if (name.ends_with('/')) continue;
    entries.push_back(
        {i, std::string(name), facts.size, facts.comp_size, facts.crc, facts.comp_method});
  }
  return entries;
}

StatusOr<std::unique_ptr<ByteStream>> ZipArchive::Read(const ZipEntry& entry,
                                                       ReadMonitor& monitor) {
  const bool inflate = entry.method == ZIP_CM_DEFLATE && entry.packed_size > 0;
  zip_file_t* file = zip_fopen_index(zip_.get(), entry.index, inflate ? ZIP_FL_COMPRESSED : 0);
  if (file == nullptr) return Damaged(zip_strerror(zip_.get()));
  std::unique_ptr<ByteStream> stream =
      std::make_unique<LibzipStream>(file, inflate ? entry.packed_size : entry.size, monitor);
  if (inflate) stream = std::make_unique<InflateStream>(std::move(stream), entry);
  return stream;
}

}  // namespace symdb
