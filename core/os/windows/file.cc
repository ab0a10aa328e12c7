// Every file is opened so that others may read, write and delete it, as on Linux.
//
// Windows has no locks on folders, and its rules of sharing serve as one. A reader opens the folder
// and denies others the right to change it. A writer opens it with that right. Whichever comes
// second is refused, and a handle ends with its process.
#include "core/os/file.h"

#include <winioctl.h>
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

using win32::HandleOf;

constexpr size_t kLargestTransfer = size_t{1} << 30;
// A lock keeps others from reading its bytes, so it is on one that no file reaches.
constexpr uint64_t kLockedByte = uint64_t{1} << 62;

struct Opening {
  DWORD access = GENERIC_READ;
  DWORD disposition = OPEN_EXISTING;
  DWORD flags = 0;
};

Opening OpeningOf(File::Mode mode) {
  switch (mode) {
    case File::Mode::kRead:
    case File::Mode::kReadWithoutWaiting:
      break;
    case File::Mode::kFolder:
      return {FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS};
    case File::Mode::kReadUntrusted:
      return {GENERIC_READ, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT};
    case File::Mode::kUpdateUntrusted:
      return {GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT};
    case File::Mode::kOverwrite:
      return {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_ALWAYS};
    case File::Mode::kAppend:
      return {FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS};
    case File::Mode::kUpdate:
      return {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS};
  }
  return {};
}

template <class... Pieces>
Status LastError(const Pieces&... pieces) {
  win32::Fail();
  return SystemError(pieces...);
}

OVERLAPPED AtOffset(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

// Without an offset, these take the stream as it comes.
std::optional<size_t> ReadBytes(int descriptor, std::optional<uint64_t> offset, char* buffer,
                                size_t size) {
  size_t done = 0;
  while (done < size) {
    OVERLAPPED place = AtOffset(offset.value_or(0) + done);
    DWORD count = 0;
    if (!::ReadFile(HandleOf(descriptor), buffer + done, std::min(size - done, kLargestTransfer),
                    &count, offset ? &place : nullptr) &&
        GetLastError() != ERROR_HANDLE_EOF && GetLastError() != ERROR_BROKEN_PIPE)
      return std::nullopt;
    if (count == 0) break;
    done += count;
  }
  return done;
}

bool WriteBytes(int descriptor, std::optional<uint64_t> offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    OVERLAPPED place = AtOffset(offset.value_or(0) + done);
    DWORD count = 0;
    if (!WriteFile(HandleOf(descriptor), bytes.data() + done,
                   std::min(bytes.size() - done, kLargestTransfer), &count,
                   offset ? &place : nullptr))
      return false;
    done += count;
  }
  return true;
}

int CopyOfStandardHandle(DWORD which) {
  HANDLE copy = INVALID_HANDLE_VALUE;
  const bool is_copied =
      DuplicateHandle(GetCurrentProcess(), GetStdHandle(which), GetCurrentProcess(), &copy, 0,
                      FALSE, DUPLICATE_SAME_ACCESS);
  return is_copied ? win32::DescriptorOf(copy) : -1;
}

}  // namespace

File::~File() {
  if (fd_ != -1) CloseHandle(HandleOf(fd_));
  if (is_to_delete_) RemoveFile(path_);
}

StatusOr<File> File::Open(const std::string& path, Mode mode) {
  // Windows refuses for a moment while another process replaces the file.
  constexpr std::chrono::milliseconds kPatience(100);
  const Opening opening = OpeningOf(mode);
  File file;
  const auto open = [&] {
    file.fd_ = win32::DescriptorOf(CreateFileW(win32::LongPath(path).c_str(), opening.access,
                                               win32::kShareAll, nullptr, opening.disposition,
                                               opening.flags, nullptr));
    return file.fd_ != -1;
  };
  if (!win32::Patiently(kPatience, open)) {
    if (errno == EACCES) errno = mode != Mode::kFolder && IsFolder(path) ? EISDIR : EACCES;
    return SystemError("cannot open ", path);
  }
  file.path_ = path;
  if (mode != Mode::kAppend && GetFileType(HandleOf(file.fd_)) == FILE_TYPE_DISK)
    file.position_ = 0;
  return file;
}

StatusOr<File> File::OfStandardStream(int number, std::string name) {
  File file;
  file.path_ = std::move(name);
  file.fd_ = CopyOfStandardHandle(number == 0 ? STD_INPUT_HANDLE : STD_OUTPUT_HANDLE);
  if (file.fd_ == -1) return LastError("cannot use ", file.path_);
  return file;
}

// Windows deletes it with its last handle, even after a kill.
StatusOr<File> File::Temporary(std::string folder) {
  const std::string_view advice = folder.empty() ? " (TMP names another folder)" : "";
  if (folder.empty()) folder = FolderForTemporaryFiles();
  File file;
  file.path_ = JoinPath(folder, win32::NewTemporaryName());
  file.fd_ = win32::DescriptorOf(CreateFileW(
      win32::LongPath(file.path_).c_str(), GENERIC_READ | GENERIC_WRITE, win32::kShareAll, nullptr,
      CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
  if (file.fd_ == -1) return LastError("cannot make a temporary file in ", folder, advice);
  file.position_ = 0;
  // Of a large wheel only some parts are fetched, and the rest should take no room.
  DWORD unused = 0;
  DeviceIoControl(HandleOf(file.fd_), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &unused, nullptr);
  return file;
}

// Libraries open it by its path, and could not if Windows were to delete it with its last handle.
StatusOr<File> File::InMemory() {
  ASSIGN_OR_RETURN(File file, Open(JoinPath(FolderForTemporaryFiles(), win32::NewTemporaryName()),
                                   Mode::kUpdate));
  file.is_to_delete_ = true;
  return file;
}

StatusOr<size_t> File::Read(char* buffer, size_t size) {
  const std::optional<size_t> count = ReadBytes(fd_, position_, buffer, size);
  if (!count) return LastError("cannot read ", path_);
  if (position_) *position_ += *count;
  return *count;
}

StatusOr<size_t> File::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  const std::optional<size_t> count = ReadBytes(fd_, offset, buffer, size);
  if (!count) return LastError("cannot read ", path_);
  return *count;
}

Status File::Write(std::string_view bytes) {
  if (!WriteBytes(fd_, position_, bytes)) return LastError("cannot write ", path_);
  if (position_) *position_ += bytes.size();
  return OkStatus();
}

Status File::WriteAt(uint64_t offset, std::string_view bytes) {
  return WriteBytes(fd_, offset, bytes) ? OkStatus() : LastError("cannot write ", path_);
}

Status File::Resize(uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<int64_t>(size);
  return SetFileInformationByHandle(HandleOf(fd_), FileEndOfFileInfo, &end, sizeof end)
             ? OkStatus()
             : LastError("cannot write ", path_);
}

void File::Rewind() {
  if (position_) position_ = 0;
}

Status File::Sync() {
  return FlushFileBuffers(HandleOf(fd_)) ? OkStatus() : LastError("cannot write ", path_);
}

StatusOr<uint64_t> File::Size() const {
  LARGE_INTEGER size{};
  if (GetFileType(HandleOf(fd_)) == FILE_TYPE_DISK && !GetFileSizeEx(HandleOf(fd_), &size))
    return LastError("cannot read ", path_);
  return size.QuadPart;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
void File::SetModified(uint64_t seconds) {
  const FILETIME moment = win32::FileTimeOf(seconds);
  SetFileTime(HandleOf(fd_), nullptr, &moment, &moment);
}

void File::WaitForSharedLock() {
  while (true) {
    win32::Handle pin = win32::OpenExisting(path_, FILE_LIST_DIRECTORY, 0, FILE_SHARE_READ);
    if (!pin && errno != EBUSY) return;
    if (pin) {
      CloseHandle(HandleOf(std::exchange(fd_, win32::DescriptorOf(pin.Release()))));
      return;
    }
    Sleep(1);
  }
}

File::Lock File::TryExclusiveLock() {
  if (IsFolder(path_)) {
    win32::Handle claim = win32::OpenExisting(path_, FILE_ADD_FILE);
    if (!claim) return errno == EBUSY ? Lock::kBusy : Lock::kUnsupported;
    CloseHandle(HandleOf(std::exchange(fd_, win32::DescriptorOf(claim.Release()))));
    return Lock::kHeld;
  }
  OVERLAPPED place = AtOffset(kLockedByte);
  if (LockFileEx(HandleOf(fd_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                 &place))
    return Lock::kHeld;
  win32::Fail();
  return errno == EBUSY ? Lock::kBusy : Lock::kUnsupported;
}

bool File::GiveName(const std::string& path) const { return MakeHardLink(path_, path); }

std::string File::DescriptorPath() const { return path_; }

StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  if (Exists(path) && !IsRegularFile(path)) return Invalid(path, " is not a regular file");
  ASSIGN_OR_RETURN(const File file, File::Open(path));
  ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (size == 0) return std::make_shared<const MappedFile>(std::string_view());
  const win32::Handle mapping(
      CreateFileMappingW(HandleOf(file.fd()), nullptr, PAGE_READONLY, 0, 0, nullptr));
  const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
  if (start == nullptr) return LastError("cannot read ", path);
  return std::make_shared<const MappedFile>(
      std::string_view(static_cast<const char*>(start), size));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

std::string FolderForTemporaryFiles() {
  const auto get = [](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); };
  return AbsolutePath(win32::Narrow(win32::TextFrom(get)));
}

// NTFS keeps the changes to folders in order, and a rename waits for the disk.
Status SyncPath(const std::string& path) {
  if (IsFolder(path)) return OkStatus();
  const auto flush = [&path] {
    const win32::Handle file = win32::OpenExisting(path, GENERIC_WRITE);
    return file && FlushFileBuffers(file.get());
  };
  return win32::Patiently(std::chrono::seconds(10), flush) ? OkStatus()
                                                           : SystemError("cannot write ", path);
}

Status SyncFiles(const std::string& /*folder*/, std::span<const std::string> paths) {
  for (const std::string& path : paths) RETURN_IF_ERROR(SyncPath(path));
  return OkStatus();
}

}  // namespace symdb
