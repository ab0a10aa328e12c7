#include "core/os/paths.h"

#include <llvm/Support/GlobPattern.h>
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/os/user_folders.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

// A junction counts as a link. A file that a cloud drive keeps has a tag too, and is none.
FileType TypeOfAttributes(DWORD attributes, DWORD tag) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(tag) != 0)
    return FileType::kLink;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileType::kFolder : FileType::kRegular;
}

// Empty where the driver cannot say, as for some disks in memory.
std::string FinalPathOf(HANDLE file) {
  const auto get = [file](wchar_t* buffer, DWORD size) {
    return GetFinalPathNameByHandleW(file, buffer, size, VOLUME_NAME_DOS);
  };
  return NormalPath(PortablePath(win32::Narrow(win32::TextFrom(get))));
}

// WebDAV and some cloud drives give every file the same number.
uint64_t NumberOfFile(const BY_HANDLE_FILE_INFORMATION& facts, const std::string& path) {
  const uint64_t number = uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow;
  return number != 0 && number != UINT64_MAX ? number
                                             : std::hash<std::string>()(Lower(AbsolutePath(path)));
}

std::optional<FileFacts> ReadFacts(const std::string& path, DWORD flags) {
  const win32::Handle file = win32::OpenExisting(path, FILE_READ_ATTRIBUTES, flags);
  if (!file) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || !GetFileInformationByHandle(file.get(), &facts))
    return FileFacts();
  FILE_ATTRIBUTE_TAG_INFO tag{};
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0)
    GetFileInformationByHandleEx(file.get(), FileAttributeTagInfo, &tag, sizeof tag);
  return FileFacts{.type = TypeOfAttributes(facts.dwFileAttributes, tag.ReparseTag),
                   .size = uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow,
                   .modified_ns = win32::NanosecondsSince1970(facts.ftLastWriteTime),
                   .identity = {facts.dwVolumeSerialNumber, NumberOfFile(facts, path)}};
}

// A file that another program has to itself is only busy.
bool MayOpen(const std::string& path, DWORD access) {
  return win32::OpenExisting(path, access) || errno == EBUSY;
}

// Its last name may have "*" and "?".
std::optional<FolderEntries> EntriesMatching(const std::string& pattern) {
  WIN32_FIND_DATAW entry{};
  HANDLE listing = FindFirstFileExW(win32::LongPath(pattern).c_str(), FindExInfoBasic, &entry,
                                    FindExSearchNameMatch, nullptr, 0);
  if (listing == INVALID_HANDLE_VALUE) {
    if (GetLastError() == ERROR_FILE_NOT_FOUND) return FolderEntries();
    win32::Fail();
    return std::nullopt;
  }
  FolderEntries entries;
  do {
    const std::string name = win32::Narrow(entry.cFileName);
    if (name != "." && name != "..")
      entries.emplace_back(name, TypeOfAttributes(entry.dwFileAttributes, entry.dwReserved0));
  } while (FindNextFileW(listing, &entry));
  const bool is_whole = GetLastError() == ERROR_NO_MORE_FILES || win32::Fail();
  FindClose(listing);
  return is_whole ? std::optional(std::move(entries)) : std::nullopt;
}

}  // namespace

std::optional<FileFacts> FactsOfFile(const std::string& path) { return ReadFacts(path, 0); }
std::optional<FileFacts> FactsOfLink(const std::string& path) {
  return ReadFacts(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

std::string BirthMarkOf(const std::string& path) {
  BY_HANDLE_FILE_INFORMATION facts{};
  GetFileInformationByHandle(win32::OpenExisting(path, FILE_READ_ATTRIBUTES).get(), &facts);
  return Cat(facts.dwVolumeSerialNumber, ' ', facts.nFileIndexHigh, '.', facts.nFileIndexLow);
}

std::optional<uint64_t> FreeBytesAt(const std::string& path) {
  ULARGE_INTEGER bytes{};
  if (!GetDiskFreeSpaceExW(win32::LongPath(path).c_str(), &bytes, nullptr, nullptr))
    return std::nullopt;
  return bytes.QuadPart;
}

bool Exists(const std::string& path) { return MayOpen(path, FILE_READ_ATTRIBUTES); }
bool CanRead(const std::string& path) { return MayOpen(path, FILE_READ_DATA); }
bool CanWrite(const std::string& path) { return MayOpen(path, FILE_WRITE_DATA); }

bool IsInUse(const std::string& path) {
  return !win32::OpenExisting(path, FILE_WRITE_DATA) && errno == EBUSY;
}

// Windows would start a batch file by way of cmd.exe, which takes "<" in an argument for its own.
bool CanRun(const std::string& path) {
  return IsFolder(path) || (Lower(path).ends_with(".exe") && FactsOfLink(path));
}

std::string WorkingFolder() {
  const auto get = [](wchar_t* buffer, DWORD size) { return GetCurrentDirectoryW(size, buffer); };
  return NormalPath(PortablePath(win32::Narrow(win32::TextFrom(get))));
}

// It keeps the letter of a mapped drive, which Windows would replace by the share's name.
std::string RealPathOf(const std::string& path) {
  const win32::Handle file = win32::OpenExisting(path, FILE_READ_ATTRIBUTES);
  if (!file) return "";
  std::string whole = AbsolutePath(path);
  std::string real = FinalPathOf(file.get());
  if (real.empty()) return whole;
  const std::string volume(VolumeOf(whole));
  const std::string top = FinalPathOf(win32::OpenExisting(volume, FILE_READ_ATTRIBUTES).get());
  return real == top || IsUnder(real, top) ? volume + real.substr(top.size()) : real;
}

std::string TargetOfLink(const std::string& path) { return RealPathOf(path); }

std::string ListedNameOf(const std::string& path) {
  const FolderEntries entries = EntriesMatching(path).value_or(FolderEntries());
  return entries.size() == 1 && VolumeOf(path) != path ? entries[0].first
                                                       : std::string(BaseName(path));
}

std::optional<FolderEntries> ReadFolder(const std::string& folder) {
  if (folder.empty() || !IsFolder(folder)) {
    if (Exists(folder)) errno = ENOTDIR;
    return std::nullopt;
  }
  return EntriesMatching(JoinPath(folder, "*"));
}

bool MatchesGlob(const std::string& pattern, const std::string& text) {
  llvm::Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(pattern);
  if (glob) return glob->match(text);
  llvm::consumeError(glob.takeError());
  return pattern == text;
}

std::vector<std::string> PathsOfArgument(const std::string& word) {
  if (Contains(word, "://")) return {word};
  std::string path = PortablePath(word);
  // PowerShell completes a folder as '.\my wheels\', and the program then gets .\my wheels"
  if (path.ends_with('"')) path.pop_back();
  // "\a" and "C:a" go by the working folder. "/a" may be meant within --root.
  const bool is_from_drive = word.starts_with('\\') && VolumeOf(path).empty();
  if (is_from_drive || (path.size() > 2 && path[1] == ':' && path[2] != '/'))
    path = PortablePath(win32::Narrow(win32::LongPath(path)));
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, HomeFolder());
  const size_t wildcard = path.find_first_of("*?");
  if (wildcard == std::string::npos) return {path};
  const size_t slash = path.rfind('/', wildcard);
  const std::vector<std::string> matches =
      slash == std::string::npos ? Glob(".", path)
                                 : Glob(path.substr(0, slash + 1), path.substr(slash + 1));
  return matches.empty() ? std::vector{path} : matches;
}

}  // namespace symdb
