#include "indexer/package/zip_archive.h"

#include <isa-l/igzip_lib.h>
#include <zip.h>

#include <isa-l/crc.h>
#include <ctime>
#include <functional>
#include "absl/time/civil_time.h"
#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "indexer/package/collector.h"
#include "indexer/package/lzma_member.h"

namespace symdb {
namespace {

// libzip takes a member's time for local time.
uint64_t AsIfUtc(std::time_t moment) {
  std::tm fields{};
  if (localtime_r(&moment, &fields) == nullptr) return 0;
  const absl::CivilSecond civil(fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday,
                                fields.tm_hour, fields.tm_min, fields.tm_sec);
  return std::max<int64_t>(civil - absl::CivilSecond(1970), 0);
}

constexpr size_t kLengthsInHeader =
    26;                              // Of a member's name and extra field. libzip reads only these.
constexpr size_t kHeaderBytes = 30;  // Of a member, before its name.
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

// A member that is not compressed. libzip would take its CRC, many times slower than ISA-L does.
class StoredStream : public ByteStream {
 public:
  using Read = std::function<zip_int64_t(char* out, uint64_t size)>;
  StoredStream(Read read, const ZipEntry& entry, ReadMonitor& monitor)
      : read_(std::move(read)), entry_(entry), monitor_(monitor) {}

  StatusOr<std::string_view> Next() override {
    if (done_ == entry_.size) {
      if (crc_ != entry_.crc) return Damaged("its content fails the CRC check");
      return std::string_view();
    }
    buffer_.resize(std::min(done_ == 0 ? kFirstRead : kFullRead, entry_.size - done_));
    const zip_int64_t count = read_(buffer_.data(), buffer_.size());
    if (count <= 0) return Damaged("its size differs from the one in the zip directory");
    done_ += count;
    crc_ = crc32_gzip_refl(crc_, reinterpret_cast<const uint8_t*>(buffer_.data()), count);
    RETURN_IF_ERROR(monitor_.Advance(count));
    return std::string_view(buffer_.data(), count);
  }

 private:
  const Read read_;
  const ZipEntry& entry_;
  ReadMonitor& monitor_;
  std::string buffer_;
  uint64_t done_ = 0;
  uint32_t crc_ = 0;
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

// The file as libzip reads it.
struct ZipArchive::Source {
  const PackageInput& input;
  File file;
  uint64_t position = 0;
  bool probing = false;  // The next read fails, and leaves `position` where it would have ended.

  zip_int64_t Read(void* out, uint64_t size) {
    size = std::min(size, input.size - std::min(position, input.size));
    if (probing) position += size;
    if (probing || (input.ensure && size > 0 && !input.ensure(position, position + size)))
      return -1;
    const StatusOr<size_t> count = file.ReadAt(position, static_cast<char*>(out), size);
    if (!count.ok()) return -1;
    position += *count;
    return static_cast<zip_int64_t>(*count);
  }

  static zip_int64_t Serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Source& source = *static_cast<Source*>(self);
    switch (command) {
      case ZIP_SOURCE_READ:
        return source.Read(data, size);
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(source.position);
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to =
            zip_source_seek_compute_offset(source.position, source.input.size, data, size, nullptr);
        if (to >= 0) source.position = to;
        return std::min<zip_int64_t>(to, 0);
      }
      case ZIP_SOURCE_STAT:
        zip_stat_init(static_cast<zip_stat_t*>(data));
        static_cast<zip_stat_t*>(data)->size = source.input.size;
        static_cast<zip_stat_t*>(data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_ERROR:
        static_cast<int*>(data)[0] = ZIP_ER_EOF;
        static_cast<int*>(data)[1] = 0;
        return 2 * sizeof(int);
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default:
        return 0;
    }
  }
};

// libzip has no call for it. But to open a member it reads its header: all of it or, in older
// versions, its last fields.
std::optional<uint64_t> ZipArchive::OffsetOf(const ZipEntry& entry) {
  source_->probing = true;
  source_->position = UINT64_MAX;
  if (zip_file_t* file = zip_fopen_index(zip_.get(), entry.index, ZIP_FL_COMPRESSED))
    zip_fclose(file);
  source_->probing = false;
  const uint64_t offset = std::exchange(source_->position, 0) - kHeaderBytes;
  return offset < source_->input.size && entry.packed_size <= source_->input.size - offset
             ? std::optional(offset)
             : std::nullopt;
}

std::optional<PackedMember> ZipArchive::Packed(const ZipEntry& entry) {
  const std::optional<uint64_t> offset = OffsetOf(entry);
  if (!offset || (entry.method != ZIP_CM_DEFLATE && entry.method != ZIP_CM_STORE))
    return std::nullopt;
  std::string header(kHeaderBytes, '\0');
  source_->position = *offset;
  if (source_->Read(header.data(), header.size()) != kHeaderBytes || !header.starts_with("PK\3\4"))
    return std::nullopt;
  // Its name and its extra field follow.
  const uint64_t start = *offset + kHeaderBytes + StructAt<uint16_t>(header, kLengthsInHeader) +
                         StructAt<uint16_t>(header, kLengthsInHeader + 2);
  PackedMember member{entry.packed_size, entry.size, entry.method == ZIP_CM_DEFLATE};
  member.fetch = [source = source_, start](uint64_t begin, uint64_t end) {
    const Skimming& skimming = *source->input.skimming;
    return skimming.fetch ? skimming.fetch(start + begin, start + end) : OkStatus();
  };
  member.read = [source = source_, start](uint64_t begin, char* out, size_t count) {
    source->position = start + begin;
    if (std::cmp_not_equal(source->Read(out, count), count)) return Damaged("it is cut short");
    return source->input.monitor.Advance(0);
  };
  return member;
}

StatusOr<ZipArchive> ZipArchive::Open(const PackageInput& input) {
  ASSIGN_OR_RETURN(File file, File::Open(input.path));
  ZipArchive archive;
  archive.source_ = std::make_shared<Source>(Source{input, std::move(file)});
  zip_error_t failure;
  zip_error_init(&failure);
  zip_source_t* source = zip_source_function_create(Source::Serve, archive.source_.get(), &failure);
  if (source != nullptr) archive.zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &failure));
  const int code = zip_error_code_zip(&failure);
  zip_error_fini(&failure);
  if (archive.zip_) return archive;
  zip_source_free(source);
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
    entries.push_back({.index = i,
                       .name = std::string(name),
                       .size = facts.size,
                       .packed_size = facts.comp_size,
                       .crc = facts.crc,
                       .method = facts.comp_method,
                       .modified = AsIfUtc(facts.mtime)});
  }
  return entries;
}

StatusOr<std::unique_ptr<ByteStream>> ZipArchive::Read(const ZipEntry& entry,
                                                       ReadMonitor& monitor) {
  const bool inflate = entry.method == ZIP_CM_DEFLATE && entry.packed_size > 0 && entry.size > 0;
  if (entry.method == ZIP_CM_STORE && entry.size >= kFullRead && entry.size == entry.packed_size) {
    // Opening it makes libzip read the member's header, and reading a byte leaves the source after
    // that.
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> first(
        zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
    if (char byte = 0; !first || zip_fread(first.get(), &byte, 1) != 1)
      return Damaged("its header cannot be read");
    const auto read = [source = source_, at = source_->position - 1](char* out,
                                                                     uint64_t size) mutable {
      source->position = at;
      const zip_int64_t count = source->Read(out, size);
      at = source->position;
      return count;
    };
    return std::make_unique<StoredStream>(read, entry, monitor);
  }
  const bool lzma = entry.method == ZIP_CM_LZMA;
  zip_file_t* file =
      zip_fopen_index(zip_.get(), entry.index, inflate || lzma ? ZIP_FL_COMPRESSED : 0);
  if (file == nullptr) return Damaged(zip_strerror(zip_.get()));
  std::unique_ptr<ByteStream> stream = std::make_unique<LibzipStream>(
      file, inflate || lzma ? entry.packed_size : entry.size, monitor);
  if (inflate) stream = std::make_unique<InflateStream>(std::move(stream), entry);
  if (lzma) stream = UnpackLzmaMember(std::move(stream), entry);
  return stream;
}

}  // namespace symdb
