#include "core/os/path_changes.h"

#include <cerrno>
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/os/paths.h"

namespace symdb {

bool MakeFolders(const std::string& path) {
  if (IsFolder(path) || MakeFolder(path)) return true;
  const std::string above(DirName(path));
  if (errno == ENOENT && above.size() < path.size() && MakeFolders(above) && MakeFolder(path))
    return true;
  if (errno != EEXIST) return false;
  // Another process may have made it meanwhile.
  const bool is_folder = IsFolder(path);
  errno = ENOTDIR;
  return is_folder;
}

void RemoveTree(const std::string& path) {
  if (FactsOfLink(path).value_or(FileFacts()).type != FileType::kFolder) {
    RemoveFile(path);
    return;
  }
  LetOwnerChangeFolder(path);
  for (const auto& [name, type] : ListFolder(path)) {
    if (type == FileType::kFolder) {
      RemoveTree(JoinPath(path, name));
    } else {
      RemoveFile(JoinPath(path, name));
    }
  }
  RemoveEmptyFolder(path);
}

}  // namespace symdb
