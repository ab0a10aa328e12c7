#include "cure/mirror.h"

#include <algorithm>
#include <map>
#include <set>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/file.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"

namespace symdb::cure {
namespace {

constexpr std::string_view kBytecodeFolder = "__pycache__";

bool IsOfVenv(std::string_view name) {
  static const std::set<std::string_view> kEverywhere = {"bin",   "etc", "include",    "lib",
                                                         "lib64", "man", "pyvenv.cfg", "share"};
  static const std::set<std::string_view> kOnWindows = {"Include", "Lib", "Library", "Scripts"};
  return kEverywhere.contains(name) || (kIsWindows && kOnWindows.contains(name));
}

bool IsScript(std::string_view path) { return IsUnder(path, kScriptsFolder); }

// A venv may share its folder with a project, and conda's base holds caches and other environments.
bool IsPartOfEnvironment(std::string_view name, bool is_venv) {
  static const std::set<std::string_view> kBeside = {kWorkFolder, "conda-bld", "envs", "pkgs"};
  return is_venv ? IsOfVenv(name) : !kBeside.contains(name);
}

bool IsSameFile(const std::string& a, const std::string& b) {
  const std::optional<FileFacts> one = FactsOfLink(a);
  const std::optional<FileFacts> other = FactsOfLink(b);
  if (!one || !other || one->type != other->type) return false;
  if (one->type == FileType::kLink) return TargetOfLink(a) == TargetOfLink(b);
  return one->size == other->size && one->modified_ns == other->modified_ns;
}

void AddDifferences(const std::string& from, const std::string& to, const std::string& folder,
                    std::vector<std::string>& paths) {
  const bool is_venv = folder.empty() && Exists(from + "/pyvenv.cfg");
  std::map<std::string, int> folders_named;
  for (const std::string* root : {&from, &to}) {
    for (const auto& [name, type] : ListFolder(Cat(*root, '/', folder)))
      folders_named[name] += int{type == FileType::kFolder};
  }
  bool has_difference = false;
  for (const auto& [name, folders] : folders_named) {
    if (name == kBytecodeFolder || (folder.empty() && !IsPartOfEnvironment(name, is_venv)))
      continue;
    const std::string path = folder + name;
    if (folders == 2) {
      AddDifferences(from, to, path + '/', paths);
    } else if (!IsSameFile(JoinPath(from, path), JoinPath(to, path))) {
      paths.push_back(path);
      has_difference = true;
    }
  }
  if (has_difference && folders_named.contains(std::string(kBytecodeFolder)))
    paths.push_back(Cat(folder, kBytecodeFolder));
}

bool IsOnlyEverReplaced(std::string_view path) {
  constexpr std::string_view kCode[] = {".py",  ".pyc", ".pyi", ".so", ".pyd",
                                        ".dll", ".h",   ".hpp", ".a"};
  return std::ranges::any_of(kCode,
                             [path](std::string_view suffix) { return path.ends_with(suffix); }) ||
         FactsOfLink(std::string(path)).value_or(FileFacts()).size > limits::kMiB;
}

// Windows cannot delete a DLL that is loaded, but can move it.
void RemoveOrPutAside(const std::string& prefix, const std::string& path) {
  const std::string whole = JoinPath(prefix, path);
  RemoveTree(whole);
  if (!FactsOfLink(whole)) return;
  const std::string aside = Cat(prefix, '/', kWorkFolder, '/', kInUseFolder);
  if (MakeFolders(aside)) {
    if (const std::string own = MakePrivateFolderIn(aside); !own.empty())
      RenamePath(whole, JoinPath(own, BaseName(path)));
  }
}

class Copier {
 public:
  Copier(const std::string& from, const std::string& to, Copying copying)
      : from_(from), to_(to), copying_(copying) {}

  Status Copy(const std::string& path, FileType type) {
    const std::string source = JoinPath(from_, path);
    const std::string target = JoinPath(to_, path);
    bool is_made = true;
    if (type == FileType::kFolder || (type == FileType::kLink && LeadsToOutsidePackage(source))) {
      is_made = MakeFolders(target);
      for (const auto& [name, inner] : is_made ? ListFolder(source) : FolderEntries())
        RETURN_IF_ERROR(Copy(JoinPath(path, name), inner));
      if (is_made) TakePermissionsOfFolder(source, target);
    } else if (type == FileType::kLink) {
      is_made = MakeLink(Relocated(TargetOfLink(source)), target);
    } else if (type == FileType::kRegular) {
      is_made = CopyRegularFile(path, source, target);
    }
    if (is_made) return OkStatus();
    return errno == ENOSPC ? OverLimit("the disk of ", to_, " is full")
                           : SystemError("cannot copy ", source);
  }

 private:
  std::string Relocated(const std::string& text) const {
    return copying_ == Copying::kForTrial ? WithOtherPrefix(text, from_ + '/', to_ + '/') : text;
  }

  // An installer would change it through the link.
  bool LeadsToOutsidePackage(const std::string& link) const {
    return copying_ == Copying::kForTrial && BaseName(DirName(link)) == "site-packages" &&
           IsFolder(link) && !IsUnder(RealPathOf(link), from_);
  }

  bool CopyRegularFile(const std::string& path, const std::string& source,
                       const std::string& target) {
    const bool may_link =
        copying_ == Copying::kOnlyLinks || (copying_ != Copying::kWithoutLinks && !IsScript(path) &&
                                            IsOnlyEverReplaced(source) && !IsInUse(source));
    if (may_link && MakeHardLink(source, target)) return true;
    if (!MakeCopy(source, target)) return false;
    if (copying_ == Copying::kForTrial && (IsScript(path) || path.ends_with(".pth")))
      RelocateText(target);
    return true;
  }

  void RelocateText(const std::string& path) const {
    const std::string text = ReadFile(path, limits::kMiB).value_or("");
    if (Contains(text, std::string_view("\0", 1)) || Relocated(text) == text) return;
    StatusOr<File> file = File::Open(path, File::Mode::kOverwrite);
    if (!file.ok() || !file->Write(Relocated(text)).ok())
      RemoveFile(path);  // Or it would run the real one.
  }

  const std::string& from_;
  const std::string& to_;
  const Copying copying_;
};

}  // namespace

std::string WithOtherPrefix(std::string_view text, const std::string& from, const std::string& to) {
  const std::string moved = ReplaceAll(text, from, to);
  return kIsWindows ? ReplaceAll(moved, SystemPath(from), SystemPath(to)) : moved;
}

std::vector<std::string> Differences(const std::string& from, const std::string& to) {
  std::vector<std::string> paths;
  AddDifferences(from, to, "", paths);
  return paths;
}

Status CopyPaths(const std::string& from, const std::string& to,
                 const std::vector<std::string>& paths, Copying copying) {
  for (const std::string& path : paths) RemoveOrPutAside(to, path);
  Copier copier(from, to, copying);
  for (const std::string& path : paths) {
    const std::optional<FileFacts> facts = FactsOfLink(JoinPath(from, path));
    // Where case makes no difference, "Foo" and "foo" may both be listed.
    if (!facts || ListedNameOf(JoinPath(from, path)) != BaseName(path)) continue;
    MakeFolders(std::string(DirName(JoinPath(to, path))));  // If it cannot, the copy fails.
    RETURN_IF_ERROR(copier.Copy(path, facts->type));
  }
  return OkStatus();
}

Status Mirror(const std::string& from, const std::string& to, Copying copying) {
  return CopyPaths(from, to, Differences(from, to), copying);
}

uint64_t BytesOfPaths(const std::string& prefix, const std::vector<std::string>& paths) {
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    const std::string whole = JoinPath(prefix, path);
    const FileFacts facts = FactsOfLink(whole).value_or(FileFacts());
    if (facts.type == FileType::kRegular) bytes += facts.size;
    if (facts.type != FileType::kFolder || BaseName(path) == kBytecodeFolder) continue;
    for (const auto& [name, type] : ListFolder(whole)) bytes += BytesOfPaths(whole, {name});
  }
  return bytes;
}

}  // namespace symdb::cure
