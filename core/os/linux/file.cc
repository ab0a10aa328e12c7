#include "core/os/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <cstdio>
#include <filesystem>

namespace symdb {
namespace {

bool HasProc() {
  static const bool kHas = access("/proc/self/fd", F_OK) == 0;
  return kHas;
}

int FlagsOf(File::Mode mode) {
  switch (mode) {
    case File::Mode::kRead:
      break;
    case File::Mode::kReadWithoutWaiting:
      return O_RDONLY | O_NONBLOCK;
    case File::Mode::kFolder:
      return O_RDONLY | O_DIRECTORY;
    case File::Mode::kReadUntrusted:
      return O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
    case File::Mode::kUpdateUntrusted:
      return O_RDWR | O_NOFOLLOW | O_NONBLOCK;
    case File::Mode::kOverwrite:
      return O_WRONLY | O_CREAT | O_TRUNC;
    case File::Mode::kAppend:
      return O_WRONLY | O_CREAT | O_APPEND;
    case File::Mode::kUpdate:
      return O_RDWR | O_CREAT;
  }
  return O_RDONLY;
}

}  // namespace

File::~File() {
  if (is_to_delete_) unlink(path_.c_str());
  if (fd_ >= 0) close(fd_);
}

StatusOr<File> File::Open(const std::string& path, Mode mode) {
  File file;
  file.fd_ = open(path.c_str(), FlagsOf(mode) | O_CLOEXEC, 0666);
  if (file.fd_ < 0) return SystemError("cannot open ", path);
  file.path_ = path;
  return file;
}

StatusOr<File> File::Temporary(std::string folder) {
  const std::string_view advice = folder.empty() ? " (TMPDIR names another folder)" : "";
  if (folder.empty()) folder = FolderForTemporaryFiles();
  File file;
  file.path_ = Cat("a temporary file in ", folder);
  if (HasProc()) file.fd_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (file.fd_ >= 0) return file;
  std::string name = folder + "/symdb-XXXXXX";  // Not every file system has O_TMPFILE.
  file.fd_ = mkostemp(name.data(), O_CLOEXEC);
  if (file.fd_ < 0) return SystemError("cannot make ", file.path_, advice);
  if (HasProc()) {
    unlink(name.c_str());
  } else {
    file.path_ = name;
    file.is_to_delete_ = true;
  }
  return file;
}

StatusOr<File> File::InMemory() {
  if (!HasProc()) return Temporary("");
  File file;
  file.path_ = "a file in memory";
  file.fd_ = memfd_create("symdb", MFD_CLOEXEC);
  if (file.fd_ < 0 && errno == ENOSYS) return Temporary("");  // Before Linux 3.17.
  if (file.fd_ < 0) return SystemError("cannot make ", file.path_);
  return file;
}

StatusOr<File> File::OfStandardStream(int number, std::string name) {
  File file;
  file.path_ = std::move(name);
  file.fd_ = fcntl(number, F_DUPFD_CLOEXEC, 0);
  if (file.fd_ < 0) return SystemError("cannot use ", file.path_);
  return file;
}

Status File::WriteAt(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno != EINTR) return SystemError("cannot write ", path_);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
    offset += std::max<ssize_t>(count, 0);
  }
  return OkStatus();
}

StatusOr<size_t> File::Read(char* buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = read(fd_, buffer + done, size - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return SystemError("cannot read ", path_);
    if (count > 0) done += count;
  }
  return done;
}

StatusOr<size_t> File::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(fd_, buffer + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return SystemError("cannot read ", path_);
    if (count > 0) done += count;
  }
  return done;
}

std::string File::DescriptorPath() const {
  return is_to_delete_ ? path_ : Cat("/proc/self/fd/", fd_);
}

bool File::GiveName(const std::string& path) const {
  return linkat(AT_FDCWD, DescriptorPath().c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

Status File::Resize(uint64_t size) {
  return ftruncate(fd_, static_cast<off_t>(size)) == 0 ? OkStatus()
                                                       : SystemError("cannot write ", path_);
}

// These change the file, though none of the members.
// NOLINTBEGIN(readability-make-member-function-const)
void File::Rewind() { lseek(fd_, 0, SEEK_SET); }

void File::SetModified(uint64_t seconds) {
  const timespec moment{static_cast<time_t>(seconds), 0};
  const timespec times[] = {moment, moment};
  futimens(fd_, times);
}

void File::WaitForSharedLock() { flock(fd_, LOCK_SH); }

File::Lock File::TryExclusiveLock() {
  if (flock(fd_, LOCK_EX | LOCK_NB) == 0) return Lock::kHeld;
  return errno == EWOULDBLOCK ? Lock::kBusy : Lock::kUnsupported;
}
// NOLINTEND(readability-make-member-function-const)

StatusOr<uint64_t> File::Size() const {
  struct stat facts{};
  if (fstat(fd_, &facts) != 0) return SystemError("cannot read ", path_);
  return facts.st_size;
}

Status File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return SystemError("cannot write ", path_);
    if (count > 0) bytes.remove_prefix(count);
  }
  return OkStatus();
}

Status File::Sync() { return fsync(fd_) == 0 ? OkStatus() : SystemError("cannot write ", path_); }

StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, File::Mode::kReadWithoutWaiting));
  struct stat facts{};
  if (fstat(file.fd(), &facts) != 0) return SystemError("cannot read ", path);
  if (!S_ISREG(facts.st_mode)) return Invalid(path, " is not a regular file");
  const auto size = static_cast<size_t>(facts.st_size);
  void* start = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.fd(), 0);
  if (start == MAP_FAILED) return SystemError("cannot read ", path);
  return std::make_shared<const MappedFile>(std::string_view(static_cast<char*>(start), size));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string FolderForTemporaryFiles() {
  std::error_code ignored;
  if (const char* named = std::getenv("TMPDIR"); named != nullptr && *named != '\0')
    return std::filesystem::absolute(named, ignored);
  return access("/tmp", F_OK) == 0 ? "/tmp" : std::filesystem::current_path(ignored);
}

Status SyncPath(const std::string& path) {
  ASSIGN_OR_RETURN(File file, File::Open(path));
  return file.Sync();
}

// One call makes thousands of files durable.
Status SyncFiles(const std::string& folder, std::span<const std::string> /*paths*/) {
  ASSIGN_OR_RETURN(const File file, File::Open(folder));
  return syncfs(file.fd()) == 0 ? OkStatus()
                                : SystemError("cannot write the file system of ", folder);
}

}  // namespace symdb
