#include "db/published/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <sys/syscall.h>
#include "core/base/limits.h"

namespace symdb::db {
namespace {

// A reader checks what it finds, so the file need not be durable.
Status WriteCacheFile(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(DirName(path), ignored);
  const std::string draft = Cat(path, '.', syscall(SYS_gettid));
  ASSIGN_OR_RETURN(File file, File::Open(draft, O_WRONLY | O_CREAT | O_TRUNC));
  Status status = file.Write(bytes);
  if (status.ok() && std::rename(draft.c_str(), path.c_str()) != 0)
    status = SystemError("cannot write ", path);
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

}  // namespace

std::string PieceCache::PathOf(const Digest& digest) const {
  return Cat(folder_, "/pieces/", BaseName(PiecePath(digest)));
}

std::string PieceCache::PathOfHead(std::string_view name) const {
  return Cat(folder_, "/heads/", BaseName(PiecePath(DigestOf(name))));
}

bool PieceCache::Has(const Digest& digest) const {
  return !folder_.empty() && access(PathOf(digest).c_str(), R_OK) == 0;
}

std::optional<std::string> PieceCache::Get(const Digest& digest) const {
  if (folder_.empty()) return std::nullopt;
  const std::string path = PathOf(digest);
  StatusOr<std::string> bytes = ReadFile(path, limits::kPieceBytes);
  if (!bytes.ok() || DigestOf(*bytes) != digest) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // Its time says when it was last used.
  return *std::move(bytes);
}

void PieceCache::Put(const Digest& digest, std::string_view bytes) {
  if (folder_.empty() || bytes.size() > limit_bytes_) return;
  const std::lock_guard lock(mutex_);
  if (!size_ || *size_ + bytes.size() > limit_bytes_) size_ = MakeRoom(bytes.size());
  if (WriteCacheFile(PathOf(digest), bytes).ok()) *size_ += bytes.size();
}

uint64_t PieceCache::MakeRoom(uint64_t wanted) const {
  std::vector<std::tuple<time_t, int64_t, uint64_t, std::string>> files;
  uint64_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder_ + "/pieces", error), end;
       !error && file != end; file.increment(error)) {
    struct stat facts{};
    if (stat(file->path().c_str(), &facts) != 0) continue;
    files.emplace_back(facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_size, file->path());
    total += facts.st_size;
  }
  if (total + wanted <= limit_bytes_) return total;
  std::ranges::sort(files);
  // A quarter is freed, so that the folder is not listed again for each new piece.
  for (const auto& [seconds, nanoseconds, size, path] : files) {
    if (total + wanted <= limit_bytes_ - limit_bytes_ / 4) break;
    if (unlink(path.c_str()) == 0) total -= size;
  }
  return total;
}

PieceCache::KeptHead PieceCache::GetHead(std::string_view name) const {
  if (folder_.empty()) return {};
  const std::string text = ReadFile(PathOfHead(name), 2 * limits::kHeadBytes).value_or("");
  const size_t end = text.find('\n');
  if (end == std::string::npos) return {};
  return {text.substr(0, end), text.substr(end + 1)};
}

Status PieceCache::PutHead(std::string_view name, const KeptHead& head) const {
  if (folder_.empty()) return absl::UnknownError("there is no place for a cache: HOME is not set");
  return WriteCacheFile(PathOfHead(name), Cat(head.etag, '\n', head.file));
}

}  // namespace symdb::db
