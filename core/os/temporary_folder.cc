#include "core/os/temporary_folder.h"

#include "core/base/path.h"
#include "core/os/file.h"
#include "core/os/path_changes.h"

namespace symdb {

TemporaryFolder::~TemporaryFolder() {
  if (!path_.empty()) RemoveTree(path_);
}

StatusOr<TemporaryFolder> TemporaryFolder::Make(std::string parent) {
  if (parent.empty()) parent = FolderForTemporaryFiles();
  TemporaryFolder folder;
  folder.path_ = MakePrivateFolderIn(parent);
  if (folder.path_.empty()) return SystemError("cannot make a folder in ", parent);
  return folder;
}

Status TemporaryFolder::Write(const std::string& name, std::string_view content) const {
  const std::string path = JoinPath(path_, name);
  MakeFolders(std::string(DirName(path)));
  ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kOverwrite));
  return file.Write(content);
}

}  // namespace symdb
