#include "db/run_list.h"

#include <xxhash.h>

#include "core/base/limits.h"
#include "core/os/file.h"

namespace symdb::db {
namespace {

// Changes with the files' number, order, sizes and ends. A file's end has its properties, among
// which is the random id of the process that wrote it.
StatusOr<std::string> SealOf(const std::string& folder, std::span<const std::string_view> names) {
  constexpr uint64_t kEndBytes = 4096;
  uint64_t seal = 0;
  for (const std::string_view name : names) {
    ASSIGN_OR_RETURN(const File file, File::Open(Cat(folder, '/', name)));
    ASSIGN_OR_RETURN(const uint64_t size, file.Size());
    ASSIGN_OR_RETURN(const std::string end,
                     file.ReadAt(size - std::min(size, kEndBytes), kEndBytes));
    seal = XXH3_64bits_withSeed(end.data(), end.size(), seal + size);
  }
  return Cat(seal);
}

}  // namespace

Status WriteRunList(const std::string& folder, std::span<const std::string_view> names) {
  ASSIGN_OR_RETURN(const std::string seal, SealOf(folder, names));
  std::string text;
  for (const std::string_view name : names) Append(text, name, '\n');
  Append(text, seal, '\n');
  ASSIGN_OR_RETURN(File file, File::Open(Cat(folder, '/', kRunListFile), File::Mode::kUpdate));
  return file.Write(text);  // Not synced: a list that is lost or cut only makes lookups slower.
}

std::vector<std::string> ListedRuns(const std::string& folder) {
  const StatusOr<std::string> text =
      ReadFile(Cat(folder, '/', kRunListFile), limits::kMetadataBytes);
  if (!text.ok()) return {};
  const std::vector<std::string_view> lines = Words(*text);
  if (lines.empty()) return {};
  const std::span<const std::string_view> names(lines.data(), lines.size() - 1);
  if (SealOf(folder, names).value_or("") != lines.back()) return {};

  std::vector<std::string> paths;
  paths.reserve(names.size());
  for (const std::string_view name : names) paths.push_back(Cat(folder, '/', name));
  return paths;
}

}  // namespace symdb::db
