#include "core/os/file.h"

#include "core/os/path_changes.h"
#include "core/os/paths.h"

namespace symdb {

StatusOr<std::string> File::ReadAt(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  ASSIGN_OR_RETURN(const size_t count, ReadAt(offset, bytes.data(), size));
  bytes.resize(count);
  return bytes;
}

StatusOr<std::string> ReadFile(const std::string& path, uint64_t limit) {
  ASSIGN_OR_RETURN(File file, path == "-" ? File::StandardInput() : File::Open(path));
  std::string content;
  char buffer[16384];
  for (size_t count = sizeof buffer; count == sizeof buffer;) {
    ASSIGN_OR_RETURN(count, file.Read(buffer, sizeof buffer));
    content.append(buffer, count);
    if (content.size() > limit) {
      return OverLimit(path == "-" ? "standard input" : path, " is longer than the limit of ",
                       Grouped(limit), " bytes");
    }
  }
  return content;
}

Status ReplaceContent(const std::string& path, std::string_view content) {
  return ReplaceContent(path, [content](File& file) { return file.Write(content); });
}

Status ReplaceContent(const std::string& path, const std::function<Status(File&)>& write) {
  if (Exists(path) && !IsRegularFile(path)) return Invalid(path, " is not a regular file");
  const std::string draft = Cat(path, kDraftSuffix);
  ASSIGN_OR_RETURN(File file, File::Open(draft, File::Mode::kOverwrite));
  Status status = write(file);
  if (status.ok()) status = file.Sync();
  file = File();  // On Windows an open draft would be in the way of those who read the new file.
  if (status.ok() && !RenamePath(draft, path)) status = SystemError("cannot replace ", path);
  if (!status.ok()) {
    RemoveFile(draft);
    return status;
  }
  return SyncPath(std::string(DirName(path)));
}

}  // namespace symdb
