#include "core/os/path_changes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <filesystem>
#include "core/base/path.h"

namespace symdb {

bool MakeFolder(const std::string& path) { return mkdir(path.c_str(), 0777) == 0; }

std::string MakePrivateFolderIn(const std::string& parent) {
  std::string pattern = JoinPath(parent, "symdb-XXXXXX");
  return mkdtemp(pattern.data()) != nullptr ? pattern : "";
}

bool MakeHardLink(const std::string& original, const std::string& path) {
  return link(original.c_str(), path.c_str()) == 0;
}

bool MakeLink(const std::string& target, const std::string& path) {
  return symlink(target.c_str(), path.c_str()) == 0;
}

bool MakeCopy(const std::string& original, const std::string& copy) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::copy_file(original, copy, error))
    fs::last_write_time(copy, fs::last_write_time(original, error), error);
  errno = error.value();
  return !error;
}

bool RenamePath(const std::string& from, const std::string& to) {
  return rename(from.c_str(), to.c_str()) == 0;
}

bool RemoveFile(const std::string& path) { return unlink(path.c_str()) == 0; }
bool RemoveEmptyFolder(const std::string& path) { return rmdir(path.c_str()) == 0; }
void Touch(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void TakePermissionsOfFolder(const std::string& folder, const std::string& path) {
  struct stat model{};
  struct stat own{};
  if (stat(folder.c_str(), &model) == 0 && stat(path.c_str(), &own) == 0)
    chmod(path.c_str(), model.st_mode & (S_ISDIR(own.st_mode) ? 07777 : 0666));
}

void LetOwnerChangeFolder(const std::string& folder) {
  if (struct stat own{}; stat(folder.c_str(), &own) == 0 && (own.st_mode & S_IRWXU) != S_IRWXU)
    chmod(folder.c_str(), own.st_mode | S_IRWXU);
}

}  // namespace symdb
