#include "db/published/cache.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"

namespace symdb::db {
namespace {

// A reader checks what it finds, so the file need not be durable.
Status WriteCacheFile(const std::string& path, std::string_view bytes) {
  MakeFolders(std::string(DirName(path)));
  const std::string draft = Cat(path, '.', OwnThreadId());
  ASSIGN_OR_RETURN(File file, File::Open(draft, File::Mode::kOverwrite));
  Status status = file.Write(bytes);
  if (status.ok() && !RenamePath(draft, path)) status = SystemError("cannot write ", path);
  if (!status.ok()) RemoveFile(draft);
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
  return !folder_.empty() && CanRead(PathOf(digest));
}

std::optional<std::string> PieceCache::Get(const Digest& digest) const {
  if (folder_.empty()) return std::nullopt;
  const std::string path = PathOf(digest);
  StatusOr<std::string> bytes = ReadFile(path, limits::kPieceBytes);
  if (!bytes.ok() || DigestOf(*bytes) != digest) return std::nullopt;
  Touch(path);  // Its time says when it was last used.
  return *std::move(bytes);
}

void PieceCache::Put(const Digest& digest, std::string_view bytes) {
  if (folder_.empty() || bytes.size() > limit_bytes_) return;
  const std::lock_guard lock(mutex_);
  if (!size_ || *size_ + bytes.size() > limit_bytes_) size_ = MakeRoom(bytes.size());
  if (WriteCacheFile(PathOf(digest), bytes).ok()) *size_ += bytes.size();
}

uint64_t PieceCache::MakeRoom(uint64_t wanted) const {
  std::vector<std::tuple<uint64_t, uint64_t, std::string>> files;
  uint64_t total = 0;
  for (const auto& [name, type] : ListFolder(folder_ + "/pieces")) {
    const std::string path = Cat(folder_, "/pieces/", name);
    const std::optional<FileFacts> facts = FactsOfFile(path);
    if (!facts) continue;
    files.emplace_back(facts->modified_ns, facts->size, path);
    total += facts->size;
  }
  if (total + wanted <= limit_bytes_) return total;
  std::ranges::sort(files);
  // A quarter is freed, so that the folder is not listed again for each new piece.
  for (const auto& [last_use, size, path] : files) {
    if (total + wanted <= limit_bytes_ - limit_bytes_ / 4) break;
    if (RemoveFile(path)) total -= size;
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
