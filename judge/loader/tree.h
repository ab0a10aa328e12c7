// The files that the loader model sees: a folder on disk, an image, a saved report, or one of those
// with some files replaced. Paths are absolute within the tree, and no symlink leads out of it.
//
// On Windows a file of the disk has one path too. Any other spelling of its name counts as a link.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <map>
#include <set>
#include "absl/container/flat_hash_map.h"
#include "judge/loader/object_file.h"
#include "judge/system.h"

namespace symdb {

// Remembers all that it has seen. Not thread-safe.
class Tree {
 public:
  enum class Type : uint8_t { kMissing, kFolder, kLink, kFile };
  using ObjectPtr = std::shared_ptr<const ObjectFile>;
  struct Node {
    Type type = Type::kMissing;
    std::string target;  // Of a link.
    uint64_t size = 0;
    std::pair<uint64_t, uint64_t> identity;   // Device and inode.
    ObjectPtr object;                         // Once it was read.
    std::function<ObjectPtr()> make_object;   // For a file that is not on disk. Thread-safe.
    std::optional<std::string> sha256;        // Once it was taken.
    std::shared_ptr<const std::string> text;  // Of a file that is not on disk, if it was kept.
  };
  struct Entry {
    std::string name;
    Type type;
  };
  using Nodes = std::unordered_map<std::string, Node>;

  Tree() = default;  // Holds only what is put into it.
  // `root` is "" for this machine's own.
  static Tree OnDisk(std::string_view root);
  // Each folder above a file is among `files` too.
  static Tree Of(Os os, std::map<std::string, Node> files);
  static Tree Over(Tree& below);  // Which must outlive it, and is not changed.

  // From now on, files are read as that loader reads them. At first it is this machine's.
  void ReadAs(Platform platform);
  Os os() const { return platform_.os; }

  // Makes the folders above it as needed.
  void Put(const std::string& path, Node node);

  // Makes a folder whose files `supply` makes when they are first looked for, or leaves missing.
  void PutSupplied(const std::string& folder,
                   std::function<ObjectPtr(const std::string& name)> supply);

  // Without symlinks; empty text if there is no such file.
  const std::string& RealPath(const std::string& path);
  Node* Find(const std::string& path);  // Follows symlinks. Null if there is no such file.
  bool IsFolder(const std::string& path);
  // The path of a file in the folder, if upper and lower case make no difference.
  std::string PathIgnoringCase(const std::string& folder, std::string_view name);

  // Null unless it is a regular file.
  const ObjectFile* Object(const std::string& path);
  // The same on all cores, without being remembered: for looking through many files of which few
  // matter.
  std::vector<ObjectPtr> Peek(std::span<const std::string> paths);
  // Reads these objects on all cores.
  void Prefetch(std::span<const std::string> paths);
  std::string Sha256(const std::string& path);  // Empty if it cannot be taken.

  // These do not see what was put into it. `DiskPath` is empty unless it leads to a regular file on
  // disk.
  std::vector<Entry> List(const std::string& folder);
  bool IsUnreadableFolder(const std::string& folder);
  std::string DiskPath(const std::string& path);
  bool HasText(const std::string& path);  // A saved report has none.
  std::string Text(const std::string& path);

  const Nodes& nodes() const { return nodes_; }

 private:
  ObjectPtr Read(const std::string& path);
  Node& At(const std::string& path);  // Only its last component may be a symlink.
  std::string Resolve(const std::string& path, int& links_left, int depth);

  std::optional<std::string> disk_root_;
  Platform platform_ = {kOwnOs, kOwnArch};
  Tree* below_ = nullptr;
  std::string supplied_folder_;
  std::function<ObjectPtr(const std::string&)> supply_;
  Nodes nodes_;
  std::unordered_map<std::string, std::vector<Entry>> listings_;  // Of a tree from Of.
  std::unordered_map<std::string, std::string> real_paths_;
  // By folder, and by name in lower case: the files that were put there or listed.
  std::unordered_map<std::string, std::multimap<std::string, std::string>> spellings_;
  std::set<std::string> spelled_folders_;  // Those that were listed.
};

constexpr auto Spellings(Tree::Type) { return Spelled("missing", "folder", "link", "file"); }

}  // namespace symdb
