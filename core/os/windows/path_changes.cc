#include "core/os/path_changes.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/os/paths.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

// From Windows 10 on, NTFS can drop a name at once, though the file is open or read-only.
bool RemoveAtOnce(const std::string& path) {
  constexpr auto kFileDispositionInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
  constexpr DWORD kDelete = 0x1;
  constexpr DWORD kPosixSemantics = 0x2;
  constexpr DWORD kIgnoreReadOnly = 0x10;
  DWORD flags = kDelete | kPosixSemantics | kIgnoreReadOnly;
  const win32::Handle file = win32::OpenExisting(path, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
  return file &&
         SetFileInformationByHandle(file.get(), kFileDispositionInfoEx, &flags, sizeof flags);
}

void MakeWritable(const std::wstring& name) {
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0)
    SetFileAttributesW(name.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
}

}  // namespace

bool MakeFolder(const std::string& path) {
  return CreateDirectoryW(win32::LongPath(path).c_str(), nullptr) || win32::Fail();
}

// The folder for temporary files is the user's own, and a new one inherits that.
std::string MakePrivateFolderIn(const std::string& parent) {
  const std::string path = JoinPath(parent, win32::NewTemporaryName());
  return MakeFolder(path) ? path : "";
}

bool MakeHardLink(const std::string& original, const std::string& path) {
  return CreateHardLinkW(win32::LongPath(path).c_str(), win32::LongPath(original).c_str(),
                         nullptr) ||
         win32::Fail();
}

bool MakeLink(const std::string& target, const std::string& path) {
  DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE;
  if (IsFolder(PathFrom(DirName(path), target))) flags |= SYMBOLIC_LINK_FLAG_DIRECTORY;
  return CreateSymbolicLinkW(win32::LongPath(path).c_str(), win32::Wide(SystemPath(target)).c_str(),
                             flags) ||
         win32::Fail();
}

bool MakeCopy(const std::string& original, const std::string& copy) {
  const std::wstring name = win32::LongPath(copy);
  if (!CopyFileW(win32::LongPath(original).c_str(), name.c_str(), /*bFailIfExists=*/TRUE))
    return win32::Fail();
  MakeWritable(name);  // Or it could not even be flushed.
  return true;
}

// Windows refuses while a reader has `to` open, or a virus scanner a file in the folder `from`.
bool RenamePath(const std::string& from, const std::string& to) {
  return win32::Patiently(std::chrono::seconds(IsFolder(from) ? 2 : 10), [&] {
    return MoveFileExW(win32::LongPath(from).c_str(), win32::LongPath(to).c_str(),
                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
  });
}

bool RemoveFile(const std::string& path) {
  const std::optional<FileFacts> facts = FactsOfLink(path);
  if (!facts) return false;
  if (facts->type != FileType::kFolder && RemoveAtOnce(path)) return true;
  const std::wstring name = win32::LongPath(path);
  if (facts->type == FileType::kLink &&
      (GetFileAttributesW(name.c_str()) & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return RemoveEmptyFolder(path);
  MakeWritable(name);
  return DeleteFileW(name.c_str()) || win32::Fail();
}

bool RemoveEmptyFolder(const std::string& path) {
  return RemoveDirectoryW(win32::LongPath(path).c_str()) || win32::Fail();
}

void Touch(const std::string& path) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  SetFileTime(win32::OpenExisting(path, FILE_WRITE_ATTRIBUTES).get(), nullptr, nullptr, &now);
}

void TakePermissionsOfFolder(const std::string& /*folder*/, const std::string& /*path*/) {}
void LetOwnerChangeFolder(const std::string& /*folder*/) {}

}  // namespace symdb
