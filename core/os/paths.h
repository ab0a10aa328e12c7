// What the file system says of a path.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace symdb {

enum class FileType : uint8_t { kOther, kFolder, kLink, kRegular };

struct FileFacts {
  FileType type = FileType::kOther;
  uint64_t size = 0;
  uint64_t modified_ns = 0;                // Since 1970.
  std::pair<uint64_t, uint64_t> identity;  // The same for every name of one file.

  uint64_t modified_seconds() const { return modified_ns / 1'000'000'000; }
};

// Nothing, with errno set, if there is no such file. The first follows links.
std::optional<FileFacts> FactsOfFile(const std::string& path);
std::optional<FileFacts> FactsOfLink(const std::string& path);
// It tells a folder from any copy of it, and from a later one at the same path.
std::string BirthMarkOf(const std::string& path);

// On the file system of that path. Nothing if that cannot be told.
std::optional<uint64_t> FreeBytesAt(const std::string& path);

// Each leaves errno set if it returns false.
bool Exists(const std::string& path);
bool CanRead(const std::string& path);
bool CanWrite(const std::string& path);
bool CanRun(const std::string& path);  // For a folder: whether it can be entered.

// Whether Windows refuses to delete it by any of its names, as for a DLL that is loaded.
bool IsInUse(const std::string& path);

// These follow links.
bool IsFolder(const std::string& path);
bool IsRegularFile(const std::string& path);

// Each is empty, with errno set, if it cannot be told.
std::string WorkingFolder();
std::string RealPathOf(const std::string& path);  // Absolute, and without links.
std::string TargetOfLink(const std::string& path);
// Absolute and normal, by its text.
std::string AbsolutePath(const std::string& path);
// The last name of the path as its folder lists it. On Windows a file also answers to the same
// letters in another case, and to a short name such as "PROGRA~1".
std::string ListedNameOf(const std::string& path);

// In no order. Nothing, with errno set, if the folder cannot be read.
using FolderEntries = std::vector<std::pair<std::string, FileType>>;
std::optional<FolderEntries> ReadFolder(const std::string& folder);
// Likewise, but then it is empty.
FolderEntries ListFolder(const std::string& folder);

// The paths below `folder` that match a shell's pattern such as "lib/*/pip", sorted.
std::vector<std::string> Glob(const std::string& folder, std::string_view pattern);
bool MatchesGlob(const std::string& pattern, const std::string& text);
// The paths that a word of the command line stands for. On Windows no shell expands "*" and "~".
std::vector<std::string> PathsOfArgument(const std::string& word);

}  // namespace symdb
