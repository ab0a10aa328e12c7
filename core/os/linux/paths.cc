#include "core/os/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>
#include <array>
#include <climits>
#include <filesystem>
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {
namespace {

FileType TypeOfMode(mode_t mode) {
  if (S_ISDIR(mode)) return FileType::kFolder;
  if (S_ISLNK(mode)) return FileType::kLink;
  return S_ISREG(mode) ? FileType::kRegular : FileType::kOther;
}

std::optional<FileFacts> ReadFacts(const std::string& path, int flags) {
  struct stat facts{};
  if (fstatat(AT_FDCWD, path.c_str(), &facts, flags) != 0) return std::nullopt;
  return FileFacts{.type = TypeOfMode(facts.st_mode),
                   .size = static_cast<uint64_t>(facts.st_size),
                   .modified_ns = static_cast<uint64_t>(facts.st_mtim.tv_sec) * 1'000'000'000 +
                                  facts.st_mtim.tv_nsec,
                   .identity = {facts.st_dev, facts.st_ino}};
}

}  // namespace

std::optional<FileFacts> FactsOfFile(const std::string& path) { return ReadFacts(path, 0); }
std::optional<FileFacts> FactsOfLink(const std::string& path) {
  return ReadFacts(path, AT_SYMLINK_NOFOLLOW);
}

std::string BirthMarkOf(const std::string& path) {
  struct statx status{};
  statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME, &status);
  return Cat(uint64_t{status.stx_ino}, ' ', int64_t{status.stx_btime.tv_sec}, '.',
             status.stx_btime.tv_nsec);
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }
bool CanRead(const std::string& path) { return access(path.c_str(), R_OK) == 0; }
bool CanWrite(const std::string& path) { return access(path.c_str(), W_OK) == 0; }
bool IsInUse(const std::string& /*path*/) { return false; }
bool CanRun(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

std::string WorkingFolder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

std::string RealPathOf(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : "";
}

std::string TargetOfLink(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path, ignored);
}

std::string ListedNameOf(const std::string& path) { return std::string(BaseName(path)); }

std::optional<FolderEntries> ReadFolder(const std::string& folder) {
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return std::nullopt;
  FolderEntries entries;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    // Some file systems do not say.
    const FileType type = entry->d_type == DT_UNKNOWN
                              ? FactsOfLink(JoinPath(folder, name)).value_or(FileFacts()).type
                              : TypeOfMode(DTTOIF(entry->d_type));
    entries.emplace_back(name, type);
  }
  closedir(listing);
  return entries;
}

std::vector<std::string> PathsOfArgument(const std::string& word) { return {word}; }

bool MatchesGlob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::optional<uint64_t> FreeBytesAt(const std::string& path) {
  std::error_code error;
  const uint64_t bytes = std::filesystem::space(path, error).available;
  return error ? std::nullopt : std::optional(bytes);
}

}  // namespace symdb
