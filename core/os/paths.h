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
bool CanRun(const std::string& path);
bool RemoveFile(const std::string& path);
// Sets the time of its last change to now.
void Touch(const std::string& path);

// The paths that match a shell's pattern, sorted.
std::vector<std::string> Glob(const std::string& pattern);
bool MatchesGlob(const std::string& pattern, const std::string& text);

// In no order. Empty if the folder cannot be read.
std::vector<std::pair<std::string, FileType>> ListFolder(const std::string& folder);

}  // namespace symdb
