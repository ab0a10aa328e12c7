#pragma once

#include <string>
#include <utility>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include "core/base/status.h"

namespace symdb {

// Owns an open file descriptor.
class File {
 public:
  File() = default;
  File(File&& other) noexcept
      : fd_(std::exchange(other.fd_, -1)),
        path_(std::move(other.path_)),
        position_(other.position_),
        is_to_delete_(std::exchange(other.is_to_delete_, false)) {}
  File& operator=(File&& other) noexcept {
    std::swap(fd_, other.fd_);
    std::swap(path_, other.path_);
    std::swap(position_, other.position_);
    std::swap(is_to_delete_, other.is_to_delete_);
    return *this;
  }
  ~File();

  enum class Mode : uint8_t {
    kRead,
    kReadWithoutWaiting,  // A pipe that nobody writes opens all the same.
    kFolder,              // To lock it.
    // In a folder where others may put files. These follow no link, and do not wait for a pipe.
    kReadUntrusted,
    kUpdateUntrusted,
    // These make the file if it is not there.
    kOverwrite,  // It starts empty.
    kAppend,
    kUpdate,  // It keeps its content, and can be read too.
  };
  enum class Lock : uint8_t { kHeld, kBusy, kUnsupported };

  static StatusOr<File> Open(const std::string& path, Mode mode = Mode::kRead);
  // A file without a name, in `folder` or, if that is empty, in $TMPDIR. Where there is no /proc to
  // open it by, it has a name until it is closed.
  static StatusOr<File> Temporary(std::string folder);
  static StatusOr<File> InMemory();
  static StatusOr<File> StandardInput() { return OfStandardStream(0, "standard input"); }
  static StatusOr<File> StandardOutput() { return OfStandardStream(1, "standard output"); }

  // Returns how many bytes it read: fewer than `size` only at the end of the file.
  StatusOr<size_t> Read(char* buffer, size_t size);
  StatusOr<std::string> ReadAt(uint64_t offset, size_t size) const;           // Likewise.
  StatusOr<size_t> ReadAt(uint64_t offset, char* buffer, size_t size) const;  // Likewise.
  Status Write(std::string_view bytes);
  Status WriteAt(uint64_t offset, std::string_view bytes);
  Status Resize(uint64_t size);
  void Rewind();
  Status Sync();
  StatusOr<uint64_t> Size() const;
  void SetModified(uint64_t seconds);  // Since 1970.

  // A lock lasts until the file is closed. Where there are no locks, waiting takes none.
  void WaitForSharedLock();  // On a folder.
  Lock TryExclusiveLock();

  int fd() const { return fd_; }  // Only for core/os.
  // Keeps a temporary file, at a path on the same file system. Returns whether it could.
  bool GiveName(const std::string& path) const;
  // Opens a temporary file again.
  std::string DescriptorPath() const;

 private:
  // `number` is 0 for standard input, and 1 for standard output.
  static StatusOr<File> OfStandardStream(int number, std::string name);

  int fd_ = -1;
  std::string path_;
  // Of Read and Write on Windows, where ReadAt and WriteAt move the system's own.
  std::optional<uint64_t> position_;
  bool is_to_delete_ = false;
};

// A regular file's bytes, mapped for reading.
class MappedFile {
 public:
  static StatusOr<std::shared_ptr<const MappedFile>> Open(const std::string& path);
  explicit MappedFile(std::string_view bytes) : bytes_(bytes) {}
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

// The whole of a file or pipe; "-" is standard input. Fails if it is longer than `limit` bytes.
StatusOr<std::string> ReadFile(const std::string& path, uint64_t limit);

// $TMPDIR, else /tmp, else the working folder: a bare root has no /tmp. %TMP% on Windows.
std::string FolderForTemporaryFiles();

// Gives `path` its new content all at once and durably, by way of a draft with this suffix.
inline constexpr std::string_view kDraftSuffix = ".tmp";
Status ReplaceContent(const std::string& path, std::string_view content);
Status ReplaceContent(const std::string& path, const std::function<Status(File&)>& write);

// Makes a file's content, or a folder's entries, durable.
Status SyncPath(const std::string& path);
// The same for many files below one folder.
Status SyncFiles(const std::string& folder, std::span<const std::string> paths);

}  // namespace symdb
