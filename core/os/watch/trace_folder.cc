#include "core/os/watch/trace_folder.h"

#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/base/limits.h"

namespace symdb {
namespace {

uint64_t RoomIn(const std::string& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0 || (disk.f_files != 0 && disk.f_favail == 0)) return 0;
  return uint64_t{disk.f_bavail} * disk.f_frsize;
}

// A process that changes its user and starts another program opens the same file again. A default
// access list, unlike a mode, makes that file writable whatever the umask is.
void LetAnyoneWriteNewFiles(const std::string& folder) {
  constexpr uint16_t kReadAndWrite = ACL_READ | ACL_WRITE;
  const struct {
    posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
    posix_acl_xattr_entry entries[3] = {
        {ACL_USER_OBJ, kReadAndWrite}, {ACL_GROUP_OBJ, kReadAndWrite}, {ACL_OTHER, kReadAndWrite}};
  } list;
  setxattr(folder.c_str(), "system.posix_acl_default", &list, sizeof list, 0);
}

// Its own process may open it again, and a fork of that may still have it open.
bool IsAbandoned(const std::string& path) {
  const uint64_t process = ParseUnsigned(path.substr(path.rfind('.') + 1)).value_or(1);
  if (kill(static_cast<pid_t>(process), 0) == 0 || errno != ESRCH) return false;
  const StatusOr<File> file = File::Open(path, File::Mode::kReadUntrusted);
  // There is no lease on a file that is open for writing.
  return file.ok() && fcntl(file->fd(), F_SETLEASE, F_RDLCK) == 0;
}

}  // namespace

std::optional<TraceFolder> TraceFolder::Make() {
  constexpr uint64_t kLeastRoom = 16 * limits::kMiB;
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < limits::kTraceBytes)
    return std::nullopt;
  for (const std::string& parent : {std::string("/dev/shm"), std::string("/tmp"),
                                    std::string("/var/tmp"), FolderForTemporaryFiles()}) {
    if (RoomIn(parent) < kLeastRoom) continue;
    StatusOr<TemporaryFolder> outer = TemporaryFolder::Make(parent);
    StatusOr<TemporaryFolder> inner =
        outer.ok() ? TemporaryFolder::Make(outer->path()) : outer.status();
    if (!inner.ok() || chmod(outer->path().c_str(), 0711) != 0 ||
        chmod(inner->path().c_str(), 0733) != 0)
      continue;
    TraceFolder folder;
    folder.outer_ = *std::move(outer);
    folder.path_ = inner->path();
    inner->Release();
    LetAnyoneWriteNewFiles(folder.path_);
    return folder;
  }
  return std::nullopt;
}

void TraceFolder::DrainFile(const std::string& path, File* kept) {
  constexpr off_t kMostAtOnce = 64 * limits::kMiB;
  const StatusOr<File> file = File::Open(path, File::Mode::kUpdateUntrusted);
  struct stat status{};
  if (!file.ok() || fstat(file->fd(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_nlink != 1) {
    is_whole_ = false;
    return;
  }
  off_t& drained = drained_[path];
  if (status.st_size <= drained) return;
  std::string text(std::min(status.st_size - drained, kMostAtOnce), '\0');
  text.resize(std::max<ssize_t>(pread(file->fd(), text.data(), text.size(), drained), 0));
  text.resize(text.rfind('\n') + 1);
  drained += static_cast<off_t>(text.size());
  fallocate(file->fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, drained);
  if (kept == nullptr) return;
  kept_bytes_ += text.size();
  if (kept_bytes_ > limits::kTraceBytes || !kept->Write(text).ok()) is_whole_ = false;
}

void TraceFolder::Drain(File* kept) {
  constexpr uint64_t kAsGoodAsFull = 64 * 1024;
  if (RoomIn(path_) < kAsGoodAsFull) is_whole_ = false;
  std::error_code error;
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(path_, error))
    paths.push_back(entry.path());
  if (error) is_whole_ = false;
  // Their names end in their process's number.
  std::ranges::sort(paths, {},
                    [](const std::string& path) { return std::pair(path.size(), path); });
  for (const std::string& path : paths) {
    const bool is_abandoned = IsAbandoned(path);
    DrainFile(path, kept);
    if (is_abandoned && unlink(path.c_str()) == 0) drained_.erase(path);
  }
}

}  // namespace symdb
