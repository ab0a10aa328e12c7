#include "core/os/temporary_folder.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "core/base/path.h"
#include "core/os/file.h"

namespace symdb {

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

StatusOr<TemporaryFolder> TemporaryFolder::Make(std::string parent) {
  if (parent.empty()) parent = FolderForTemporaryFiles();
  std::string pattern = JoinPath(parent, "symdb-XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) return SystemError("cannot make a folder in ", parent);
  TemporaryFolder folder;
  folder.path_ = std::move(pattern);
  return folder;
}

Status TemporaryFolder::Write(const std::string& name, std::string_view content) const {
  const std::string path = JoinPath(path_, name);
  std::error_code ignored;
  std::filesystem::create_directories(DirName(path), ignored);
  ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kOverwrite));
  return file.Write(content);
}

}  // namespace symdb
