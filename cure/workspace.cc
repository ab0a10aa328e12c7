#include "cure/workspace.h"

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "cure/mirror.h"

namespace symdb::cure {
namespace {

std::string FolderOf(const std::string& prefix) { return JoinPath(prefix, kWorkFolder); }

std::string ContentOf(const std::string& path) {
  return ReadFile(path, limits::kRecordBytes).value_or("");
}

Status WriteList(const std::string& path, const std::vector<std::string>& items) {
  return ReplaceContent(path, Join(items, std::string_view("\0", 1)));
}

StatusOr<std::vector<std::string>> ReadList(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, limits::kRecordBytes));
  std::vector<std::string> items;
  for (const std::string_view item : Split(text, '\0')) {
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

Status Rename(const std::string& from, const std::string& to) {
  return RenamePath(from, to) ? SyncPath(std::string(DirName(to)))
                              : SystemError("cannot rename ", from);
}

// So that no part of it is ever taken for the whole.
Status Discard(const std::string& folder) {
  const std::string aside = JoinPath(DirName(folder), "discarded");
  RemoveTree(aside);
  if (Exists(folder)) RETURN_IF_ERROR(Rename(folder, aside));
  RemoveTree(aside);
  return OkStatus();
}

// It keeps its permissions, and stays a link if it is one.
Status RestoreContent(const std::string& path, std::string_view content) {
  ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kOverwrite));
  RETURN_IF_ERROR(file.Write(content));
  return file.Sync();
}

Status CheckNothingIsLost(const std::string& backup, const std::vector<std::string>& files,
                          const std::string& packages) {
  if (ContentOf(backup + "/packages") != packages)
    return Invalid(
        "the environment's packages have changed since the last fix, so --undo would lose that "
        "change");
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string after = ContentOf(Cat(backup, "/after-", i));
    if (after != ContentOf(Cat(backup, "/before-", i)) && after != ContentOf(files[i]))
      return Invalid(files[i], " has changed since the last fix, so --undo would lose that change");
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::unique_ptr<Workspace>> Workspace::Open(const std::string& prefix) {
  const std::string folder = FolderOf(prefix);
  MakeFolder(folder);  // If it cannot, the lock cannot be opened.
  ASSIGN_OR_RETURN(File lock, File::Open(folder + "/lock", File::Mode::kUpdate));
  if (lock.TryExclusiveLock() == File::Lock::kBusy)
    return absl::UnavailableError(
        Cat("another fix, or an installer that one has started, is at work in ", prefix));
  std::unique_ptr<Workspace> workspace(new Workspace);
  workspace->prefix_ = prefix;
  workspace->folder_ = folder;
  workspace->lock_ = std::move(lock);
  RemoveTree(folder + "/trial");
  return workspace;
}

Workspace::~Workspace() {
  for (const char* name : {"/trial", "/draft", "/discarded"}) RemoveTree(folder_ + name);
  RemoveTree(JoinPath(folder_, kInUseFolder));
  if (HasUndo(prefix_)) return;
  RemoveTree(folder_);
  lock_ = File();  // Some file systems keep its name for as long as it is open.
  RemoveEmptyFolder(folder_);
}

bool Workspace::IsHalfChanged(const std::string& prefix) {
  return Exists(FolderOf(prefix) + "/pending");
}

bool Workspace::HasUndo(const std::string& prefix) {
  return IsHalfChanged(prefix) || Exists(FolderOf(prefix) + "/undo");
}

Status Workspace::BackUp(const std::vector<std::string>& paths,
                         const std::vector<std::string>& project_files) {
  const std::string draft = folder_ + "/draft";
  RemoveTree(draft);
  RETURN_IF_ERROR(Mirror(prefix_, draft + "/files", Copying::kAsUsual));
  // Some installers write into a file that another package has left, and so into a link to it.
  RETURN_IF_ERROR(CopyPaths(prefix_, draft + "/files", paths, Copying::kWithoutLinks));
  for (size_t i = 0; i < project_files.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string content, ReadFile(project_files[i], limits::kRecordBytes));
    RETURN_IF_ERROR(ReplaceContent(Cat(draft, "/before-", i), content));
  }
  RETURN_IF_ERROR(WriteList(draft + "/project", project_files));
  return Rename(draft, folder_ + "/pending");
}

Status Workspace::Commit(const std::string& packages) {
  const std::string pending = folder_ + "/pending";
  const std::vector<std::string> changed = Differences(pending + "/files", prefix_);
  RETURN_IF_ERROR(
      CopyPaths(pending + "/files", pending + "/changed-files", changed, Copying::kOnlyLinks));
  RETURN_IF_ERROR(WriteList(pending + "/changed", changed));
  RETURN_IF_ERROR(ReplaceContent(pending + "/packages", packages));
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ReadList(pending + "/project"));
  for (size_t i = 0; i < files.size(); ++i)
    RETURN_IF_ERROR(ReplaceContent(Cat(pending, "/after-", i), ContentOf(files[i])));
  RETURN_IF_ERROR(Discard(folder_ + "/undo"));
  RETURN_IF_ERROR(Rename(pending, folder_ + "/undo"));
  RemoveTree(folder_ + "/undo/files");
  return OkStatus();
}

StatusOr<std::vector<std::string>> Workspace::Undo(const std::string& packages) {
  const bool is_pending = IsHalfChanged(prefix_);
  const std::string backup = folder_ + (is_pending ? "/pending" : "/undo");
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ReadList(backup + "/project"));
  if (is_pending) {
    if (ListFolder(backup + "/files").empty()) return Damaged("cannot read the backup in ", backup);
    RETURN_IF_ERROR(Mirror(backup + "/files", prefix_, Copying::kOnlyLinks));
  } else {
    // An --undo that was cut off has made changes of its own.
    if (!Exists(backup + "/begun")) RETURN_IF_ERROR(CheckNothingIsLost(backup, files, packages));
    RETURN_IF_ERROR(File::Open(backup + "/begun", File::Mode::kOverwrite).status());
    ASSIGN_OR_RETURN(const std::vector<std::string> changed, ReadList(backup + "/changed"));
    RETURN_IF_ERROR(CopyPaths(backup + "/changed-files", prefix_, changed, Copying::kOnlyLinks));
  }
  std::vector<std::string> restored;
  for (size_t i = 0; i < files.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string before,
                     ReadFile(Cat(backup, "/before-", i), limits::kRecordBytes));
    if (before == ContentOf(is_pending ? files[i] : Cat(backup, "/after-", i))) continue;
    RETURN_IF_ERROR(RestoreContent(files[i], before));
    restored.push_back(files[i]);
  }
  RETURN_IF_ERROR(Discard(backup));
  return restored;
}

}  // namespace symdb::cure
