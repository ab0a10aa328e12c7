#include "judge/loader/tree.h"

#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/hash/file_hash.h"
#include "core/os/paths.h"

namespace symdb {
namespace {

constexpr int kMostLinks = 40;
constexpr int kMostComponents = 2100;

Tree::Type TypeOf(FileType type) {
  if (type == FileType::kFolder) return Tree::Type::kFolder;
  if (type == FileType::kLink) return Tree::Type::kLink;
  return type == FileType::kRegular ? Tree::Type::kFile : Tree::Type::kMissing;
}

std::pair<uint64_t, uint64_t> NewIdentity() {
  static std::atomic<uint64_t> made = 0;
  return {0, ++made};
}

Tree::Node ReadNode(const std::string& disk_path) {
  if (Contains(disk_path, std::string_view("\0", 1))) return {};
  const std::optional<FileFacts> facts = FactsOfLink(disk_path);
  if (!facts) return {};
  if (std::string listed = ListedNameOf(disk_path); listed != BaseName(disk_path))
    return {.type = Tree::Type::kLink, .target = std::move(listed)};
  Tree::Node node{.type = TypeOf(facts->type), .size = facts->size, .identity = facts->identity};
  if (node.type == Tree::Type::kLink) node.target = TargetOfLink(disk_path);
  return node;
}

// Empty if it cannot be read.
std::string Sha256OfFile(const std::string& disk_path) {
  StatusOr<File> file = File::Open(disk_path, File::Mode::kReadWithoutWaiting);
  return file.ok() ? HashContent(*file, "sha256").value_or("") : "";
}

}  // namespace

Tree Tree::OnDisk(std::string_view root) {
  Tree tree;
  tree.disk_root_ = root.substr(0, root.find_last_not_of('/') + 1);
  return tree;
}

Tree Tree::Of(Os os, std::map<std::string, Node> files) {
  Tree tree;
  tree.platform_.os = os;
  for (auto& [path, node] : files) {
    if (node.identity.second == 0) node.identity = NewIdentity();
    if (path != "/")
      tree.listings_[std::string(DirName(path))].push_back(
          {std::string(BaseName(path)), node.type});
    tree.nodes_[path] = std::move(node);
  }
  return tree;
}

Tree Tree::Over(Tree& below) {
  Tree tree;
  tree.disk_root_ = below.disk_root_;
  tree.platform_ = below.platform_;
  tree.below_ = &below;
  return tree;
}

void Tree::ReadAs(Platform platform) {
  platform_ = platform;
  for (auto& [path, node] : nodes_) node.object.reset();
}

Tree::Node& Tree::At(const std::string& path) {
  if (const auto known = nodes_.find(path); known != nodes_.end()) return known->second;
  if (supply_ && DirName(path) == supplied_folder_) {
    const ObjectPtr object = supply_(std::string(BaseName(path)));
    return nodes_[path] =
               object ? Node{.type = Type::kFile, .identity = NewIdentity(), .object = object}
                      : Node();
  }
  if (below_ != nullptr) return below_->At(path);
  return nodes_[path] = disk_root_ ? ReadNode(*disk_root_ + path) : Node();
}

void Tree::Put(const std::string& path, Node node) {
  if (node.identity.second == 0) node.identity = NewIdentity();
  const std::string folder(DirName(path));
  if (folder != path && RealPath(folder).empty()) Put(folder, {Type::kFolder});
  spellings_[RealPath(folder)].emplace(Lower(BaseName(path)), BaseName(path));
  nodes_[JoinPath(RealPath(folder), BaseName(path))] = std::move(node);
  real_paths_.clear();
}

void Tree::PutSupplied(const std::string& folder,
                       std::function<ObjectPtr(const std::string&)> supply) {
  Put(folder, {Type::kFolder});
  supplied_folder_ = folder;
  supply_ = std::move(supply);
}

std::string Tree::Resolve(const std::string& path, int& links_left, int depth) {
  if (path == "/") return path;
  if (!path.empty() && path == VolumeOf(path)) return At(path).type == Type::kFolder ? path : "";
  if (!IsAbsolute(path) || path.size() > limits::kMemberPathBytes) return "";
  if (const auto known = real_paths_.find(path); known != real_paths_.end()) return known->second;
  if (depth > kMostComponents) {  // Given up like a circle of links.
    links_left = -1;
    return "";
  }
  std::string real = Resolve(std::string(DirName(path)), links_left, depth + 1);
  const std::string_view name = BaseName(path);
  if (real.empty() || (real != "/" && At(real).type != Type::kFolder)) {
    real.clear();
  } else if (name == "..") {
    if (real != VolumeOf(real)) real = std::string(DirName(real));
  } else if (!name.empty() && name != ".") {
    const std::string folder = std::exchange(real, JoinPath(real, name));
    const Node& node = At(real);
    if (node.type == Type::kMissing) real.clear();
    if (node.type == Type::kLink) {
      real = --links_left < 0 ? "" : Resolve(PathFrom(folder, node.target), links_left, depth + 1);
    }
  }
  return links_left < 0 ? real : real_paths_[path] = real;
}

const std::string& Tree::RealPath(const std::string& path) {
  if (const auto known = real_paths_.find(path); known != real_paths_.end()) return known->second;
  int links_left = kMostLinks;
  std::string real = Resolve(path, links_left, 0);
  return real_paths_[path] = std::move(real);
}

Tree::Node* Tree::Find(const std::string& path) {
  const std::string& real = RealPath(path);
  return real.empty() ? nullptr : &At(real);
}

bool Tree::IsFolder(const std::string& path) {
  const Node* node = Find(path);
  return node != nullptr && (node->type == Type::kFolder || RealPath(path) == "/");
}

std::string Tree::PathIgnoringCase(const std::string& folder, std::string_view name) {
  std::string path = JoinPath(folder, name);
  if (!IsFolder(folder)) return path;
  const std::string real = RealPath(folder);
  if (Find(path) != nullptr) {
    const std::string& target = At(JoinPath(real, name)).target;
    return Lower(target) == Lower(name) ? JoinPath(folder, target) : path;
  }
  for (Tree* tree = this; tree != nullptr; tree = tree->below_) {
    std::multimap<std::string, std::string>& spellings = tree->spellings_[real];
    if (tree->below_ == nullptr && tree->spelled_folders_.insert(real).second) {
      for (const Entry& entry : tree->List(real)) spellings.emplace(Lower(entry.name), entry.name);
    }
    for (auto [one, end] = spellings.equal_range(Lower(name)); one != end; ++one) {
      if (Find(JoinPath(folder, one->second)) != nullptr) return JoinPath(folder, one->second);
    }
  }
  return path;
}

Tree::ObjectPtr Tree::Read(const std::string& path) {
  const Node* node = Find(path);
  if (node == nullptr || node->type != Type::kFile) return nullptr;
  if (node->object) return node->object;
  if (node->make_object) return node->make_object();
  return disk_root_ ? ObjectFile::Read(DiskPath(path), platform_)
                    : std::make_shared<const ObjectFile>(ObjectFile::State::kUnreadable,
                                                         Refusal{Refusal::Reason::kNotInReport});
}

const ObjectFile* Tree::Object(const std::string& path) {
  Node* node = Find(path);
  if (node == nullptr) return nullptr;
  if (!node->object) node->object = Read(path);
  return node->object.get();
}

std::vector<Tree::ObjectPtr> Tree::Peek(std::span<const std::string> paths) {
  std::vector<ObjectPtr> objects(paths.size());
  std::vector<std::pair<size_t, std::string>> jobs;
  for (size_t i = 0; i < paths.size(); ++i) {
    const Node* node = Find(paths[i]);
    if (node == nullptr || node->object || node->make_object || DiskPath(paths[i]).empty()) {
      objects[i] = Read(paths[i]);
    } else {
      jobs.emplace_back(i, DiskPath(paths[i]));
    }
  }
  tbb::parallel_for_each(
      jobs, [&](const auto& job) { objects[job.first] = ObjectFile::Read(job.second, platform_); });
  return objects;
}

void Tree::Prefetch(std::span<const std::string> paths) {
  std::map<Node*, std::string> unread;
  for (const std::string& path : paths) {
    Node* node = Find(path);
    if (node != nullptr && !node->object && (node->make_object || !DiskPath(path).empty()))
      unread[node] = DiskPath(path);
  }
  std::vector<std::pair<Node*, std::string>> jobs(unread.begin(), unread.end());
  std::ranges::sort(jobs, std::greater(), [](const auto& job) { return job.first->size; });
  std::atomic<size_t> next = 0;  // The largest go first.
  tbb::parallel_for_each(jobs, [&](const auto&) {
    const auto& [node, disk_path] = jobs[next++];
    node->object = node->make_object ? node->make_object() : ObjectFile::Read(disk_path, platform_);
  });
}

std::string Tree::Sha256(const std::string& path) {
  Node* node = Find(path);
  if (node == nullptr || node->type != Type::kFile || node->make_object) return "";
  if (!node->sha256) node->sha256 = Sha256OfFile(DiskPath(path));
  return *node->sha256;
}

std::vector<Tree::Entry> Tree::List(const std::string& folder) {
  if (!IsFolder(folder)) return {};
  if (!disk_root_) return below_ != nullptr ? below_->List(folder) : listings_[RealPath(folder)];
  std::vector<Entry> entries;
  for (auto& [name, type] : ListFolder(*disk_root_ + RealPath(folder)))
    entries.push_back({std::move(name), TypeOf(type)});
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

bool Tree::IsUnreadableFolder(const std::string& folder) {
  if (!disk_root_ || !IsFolder(folder)) return false;
  const std::string path = *disk_root_ + RealPath(folder);
  return !CanRead(path) || !CanRun(path);
}

std::string Tree::DiskPath(const std::string& path) {
  const Node* node = Find(path);
  return disk_root_ && node != nullptr && node->type == Type::kFile ? *disk_root_ + RealPath(path)
                                                                    : "";
}

bool Tree::HasText(const std::string& path) {
  const Node* node = Find(path);
  return node != nullptr && (node->text || !DiskPath(path).empty());
}

std::string Tree::Text(const std::string& path) {
  if (const Node* node = Find(path); node != nullptr && node->text) return *node->text;
  const std::string disk_path = DiskPath(path);
  return disk_path.empty() ? "" : ReadFile(disk_path, limits::kRecordBytes).value_or("");
}

}  // namespace symdb
