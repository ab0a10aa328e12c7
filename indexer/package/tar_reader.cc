#include "indexer/package/tar_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "core/base/limits.h"
#include "indexer/package/collector.h"
#include "indexer/package/tar_names.h"

namespace symdb {
namespace {

std::string MemberPath(std::string_view path) {
  while (ConsumePrefix(path, "./")) {
  }
  return std::string(path);
}

// As a ByteStream, the content of the current member. libarchive passes on pointers into the blocks
// that it is given, so nothing is copied.
class TarReader : public ByteStream {
 public:
  TarReader(ByteStream& stream, uint64_t packed_size)
      : stream_(stream), packed_size_(packed_size) {}

  Status Run(const TarVisitor& visit) {
    archive_read_support_format_tar(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, Supply, nullptr) != ARCHIVE_OK) {
      return Failure();
    }
    uint64_t members = 0;
    uint64_t declared = 0;
    archive_entry* header = nullptr;
    for (int code; (code = archive_read_next_header(archive_.get(), &header)) != ARCHIVE_EOF;) {
      if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return Failure();
      const TarNames names(header);
      TarEntry entry{TarEntry::Type::kFile, MemberPath(names.path), "",
                     static_cast<uint64_t>(archive_entry_size(header))};
      declared += std::min(entry.size, UINT64_MAX / 2);
      RETURN_IF_ERROR(CheckPackageSize(packed_size_, ++members, declared));
      if (names.hard_link) {
        entry.type = TarEntry::Type::kHardLink;
        entry.target = MemberPath(*names.hard_link);
      } else if (names.symlink) {
        entry.type = TarEntry::Type::kSymlink;
        entry.target = *names.symlink;
      } else if (archive_entry_filetype(header) != AE_IFREG) {
        continue;
      }
      if (std::max(entry.path.size(), entry.target.size()) > limits::kMemberPathBytes) {
        return OverLimit("a member's path passes the limit of ", limits::kMemberPathBytes,
                         " bytes");
      }
      position_ = 0;
      size_ = entry.size;
      block_ = {};
      block_offset_ = 0;
      RETURN_IF_ERROR(InContext(entry.path, visit(entry, *this)));
    }
    return DrainInput();
  }

  StatusOr<std::string_view> Next() override {
    if (block_.empty() && position_ >= block_offset_) {
      const void* data = nullptr;
      size_t size = 0;
      la_int64_t offset = 0;
      const int code = archive_read_data_block(archive_.get(), &data, &size, &offset);
      if (code != ARCHIVE_OK && code != ARCHIVE_EOF) return Failure();
      block_ = {static_cast<const char*>(data), size};
      block_offset_ = code == ARCHIVE_EOF ? size_ : offset;
    }
    std::string_view bytes;
    if (position_ < block_offset_) {  // A hole in a sparse file.
      static constexpr char kZeros[65536] = {};
      bytes = {kZeros, std::min<uint64_t>(sizeof kZeros, block_offset_ - position_)};
    } else {
      bytes = std::exchange(block_, {});
    }
    position_ += bytes.size();
    return bytes;
  }

 private:
  StatusOr<std::string_view> Pull() {
    ASSIGN_OR_RETURN(const std::string_view bytes, stream_.Next());
    unpacked_ += bytes.size();
    RETURN_IF_ERROR(CheckPackageSize(packed_size_, 0, unpacked_));
    return bytes;
  }

  Status DrainInput() {
    while (input_status_.ok()) {
      ASSIGN_OR_RETURN(const std::string_view bytes, Pull());
      if (bytes.empty()) break;
    }
    return input_status_;
  }

  static la_ssize_t Supply(archive* /*unused*/, void* self, const void** buffer) {
    auto& reader = *static_cast<TarReader*>(self);
    const StatusOr<std::string_view> bytes = reader.Pull();
    if (!bytes.ok()) {
      reader.input_status_ = bytes.status();
      return -1;
    }
    *buffer = bytes->data();
    return static_cast<la_ssize_t>(bytes->size());
  }

  // Damage to compressed data may show as a bad tar header before a checksum gives the real cause.
  Status Failure() {
    const char* text = archive_error_string(archive_.get());
    const Status status =
        Damaged("its tar data is damaged: ", text != nullptr ? text : "no detail");
    RETURN_IF_ERROR(DrainInput());
    return status;
  }

  const std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                        archive_read_free};
  ByteStream& stream_;
  const uint64_t packed_size_;
  uint64_t unpacked_ = 0;
  Status input_status_;

  uint64_t size_ = 0;
  uint64_t position_ = 0;
  std::string_view block_;
  uint64_t block_offset_ = 0;
};

}  // namespace

Status ReadTar(ByteStream& stream, uint64_t packed_size, const TarVisitor& visit) {
  return TarReader(stream, packed_size).Run(visit);
}

}  // namespace symdb
