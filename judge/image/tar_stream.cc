#include "judge/image/tar_stream.h"

#include <archive.h>
#include <archive_entry.h>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "indexer/package/tar_names.h"

namespace symdb::image {
namespace {

// Nothing if it is too long.
std::optional<std::string> PathFromRoot(std::string_view path) {
  if (path.size() > limits::kMemberPathBytes) return std::nullopt;
  std::vector<std::string_view> parts;
  for (const std::string_view part : Split(path, '/')) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (!part.empty() && part != "." && part != "..") parts.push_back(part);
  }
  return "/" + Join(parts, "/");
}

}  // namespace

TarStream::TarStream(Source source)
    : source_(std::move(source)), archive_(archive_read_new()), buffer_(limits::kMiB / 4, 0) {
  archive_read_support_format_tar(archive_);
  archive_read_support_format_empty(archive_);
  archive_read_support_filter_gzip(archive_);
  archive_read_support_filter_zstd(archive_);
  archive_read_support_filter_xz(archive_);
  archive_read_support_filter_bzip2(archive_);
}

TarStream::~TarStream() { archive_read_free(archive_); }

Status TarStream::Failure() const {
  if (!source_status_.ok()) return source_status_;
  const char* text = archive_error_string(archive_);
  return Damaged("it is no tar archive, or is damaged or cut short (",
                 text != nullptr ? text : "no detail", ')');
}

StatusOr<std::optional<TarStream::Member>> TarStream::NextMember() {
  const auto supply = [](archive* /*unused*/, void* self, const void** bytes) -> la_ssize_t {
    auto& stream = *static_cast<TarStream*>(self);
    const StatusOr<std::string_view> next = stream.source_();
    stream.source_status_ = next.status();
    if (!next.ok()) return -1;
    *bytes = next->data();
    return static_cast<la_ssize_t>(next->size());
  };
  if (!std::exchange(is_open_, true) &&
      archive_read_open(archive_, this, nullptr, supply, nullptr) != ARCHIVE_OK)
    return Failure();
  archive_entry* header = nullptr;
  const int code = archive_read_next_header(archive_, &header);
  if (code == ARCHIVE_EOF) return std::nullopt;
  // It warns of a name that is not ASCII.
  if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return Failure();

  Member member{.size = static_cast<uint64_t>(archive_entry_size(header))};
  const TarNames names(header);
  const std::optional<std::string> path = PathFromRoot(names.path);
  std::optional<std::string> target = "";
  if (names.hard_link) {
    member.type = Member::Type::kHardLink;
    target = PathFromRoot(*names.hard_link);
  } else if (names.symlink) {
    member.type = Member::Type::kSymlink;
    target = names.symlink;
  } else if (archive_entry_filetype(header) == AE_IFREG) {
    member.type = Member::Type::kFile;
  } else if (archive_entry_filetype(header) == AE_IFDIR) {
    member.type = Member::Type::kFolder;
  }
  if (!path || !target || target->size() > limits::kMemberPathBytes)
    return OverLimit("a path in it passes the limit of ", limits::kMemberPathBytes, " bytes");
  member.path = *path;
  member.target = *target;
  return member;
}

StatusOr<std::string_view> TarStream::NextBytes() {
  const la_ssize_t count = archive_read_data(archive_, buffer_.data(), buffer_.size());
  if (count < 0) return Failure();
  return std::string_view(buffer_).substr(0, count);
}

bool TarStream::is_compressed() const { return archive_filter_count(archive_) > 1; }

}  // namespace symdb::image
