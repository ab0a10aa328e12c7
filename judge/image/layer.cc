#include "judge/image/layer.h"

#include <algorithm>

#include <atomic>
#include "core/abi/library_name.h"
#include "core/base/limits.h"
#include "core/base/path.h"

namespace symdb::image {
namespace {

using Files = std::map<std::string, Tree::Node>;
using MemberType = TarStream::Member::Type;

constexpr std::string_view kDeletionMark = ".wh.";
constexpr std::string_view kEmptyingMark = ".wh..wh..opq";

// The loader's settings, packages' records and Python code; and the C library and its loader, whose
// texts tell their version and their folders.
bool IsReadAsText(std::string_view path) {
  constexpr std::string_view kNames[] = {
      "*.py",      "*.pth",     "pyvenv.cfg", "*.egg-info",       "ld.so.*",        "ld-*.so*",
      "ld-musl-*", "libc.so.6", "libc-*.so",  "environments.txt", ".python-version"};
  const std::string_view folder = BaseName(DirName(path));
  return folder.ends_with("-info") || folder == "conda-meta" ||
         std::ranges::any_of(
             kNames, [path](std::string_view name) { return StarMatch(name, BaseName(path)); });
}

StatusOr<Tree::Node> ReadLayerFile(const TarStream::Member& member, TarStream& tar,
                                   Allowance& allowance) {
  Tree::Node node{.type = Tree::Type::kFile, .size = member.size};
  ASSIGN_OR_RETURN(std::string_view bytes, tar.NextBytes());
  const bool is_binary = bytes.starts_with("\177ELF") || NamedLikeSharedLibrary(member.path);
  const bool is_text = IsReadAsText(member.path);
  if (!is_binary && !is_text) return node;
  if (is_binary && member.size > limits::kImageBinaryBytes)
    return OverLimit("it passes the limit of ", Grouped(limits::kImageBinaryBytes), " bytes");
  if (is_text) RETURN_IF_ERROR(allowance.TakeMemory(member.size));

  File copy;
  if (is_binary) {
    ASSIGN_OR_RETURN(copy, File::InMemory());
  }
  std::string text;
  while (!bytes.empty()) {
    if (is_binary) RETURN_IF_ERROR(copy.Write(bytes));
    if (is_text) text += bytes;
    ASSIGN_OR_RETURN(bytes, tar.NextBytes());
  }
  if (is_text) node.text = std::make_shared<const std::string>(std::move(text));
  if (!is_binary) return node;
  ASSIGN_OR_RETURN(node.object,
                   ObjectFile::Read(copy.DescriptorPath(), {Os::kLinux})->WithoutFile());
  if (node.object->sound())
    RETURN_IF_ERROR(allowance.TakeMemory(node.object->binary().table->memory_bytes()));
  return node;
}

void EraseBelow(const std::string& folder, Files& files) {
  const std::string start = folder == "/" ? "" : folder;
  // '0' follows '/'.
  files.erase(files.upper_bound(start + '/'), files.lower_bound(start + '0'));
}

// The folder's real path. A layer may write "lib/x" where lib is a link to usr/lib, or is not there
// yet.
StatusOr<std::string> MakeFolder(const std::string& path, Files& files, int& links_left) {
  std::string real = "/";
  for (const std::string_view name : Split(path, '/')) {
    if (name.empty() || name == ".") continue;
    const std::string above = real;
    real = name == ".." ? std::string(DirName(above)) : JoinPath(above, name);
    Tree::Node& node = files[real];
    if (node.type != Tree::Type::kLink) {
      if (node.type != Tree::Type::kFolder) node = {Tree::Type::kFolder};
      continue;
    }
    if (--links_left < 0) return Damaged("its links go in a circle at ", real);
    const std::string target =
        node.target.starts_with('/') ? node.target : JoinPath(above, node.target);
    ASSIGN_OR_RETURN(real, MakeFolder(target, files, links_left));
  }
  if (files.size() > limits::kImageFiles)
    return OverLimit("it has more than ", Grouped(limits::kImageFiles), " files");
  return real;
}

StatusOr<std::string> FolderOf(const std::string& path, Files& files) {
  constexpr int kMostLinks = 40;
  const std::string folder(DirName(path));
  const auto known = files.find(folder);
  if (known != files.end() && known->second.type == Tree::Type::kFolder) return folder;
  int links_left = kMostLinks;
  return MakeFolder(folder, files, links_left);
}

Status ApplyDeletion(const LayerFile& mark, Files& files) {
  ASSIGN_OR_RETURN(const std::string folder, FolderOf(mark.path, files));
  if (BaseName(mark.path) == kEmptyingMark) {
    EraseBelow(folder, files);
    return OkStatus();
  }
  const std::string_view name = BaseName(mark.path).substr(kDeletionMark.size());
  if (name.empty()) return OkStatus();
  files.erase(JoinPath(folder, name));
  EraseBelow(JoinPath(folder, name), files);
  return OkStatus();
}

Status ApplyFile(const LayerFile& file, Files& files) {
  Tree::Node node = file.node;
  if (!file.original.empty()) {
    ASSIGN_OR_RETURN(const std::string folder, FolderOf(file.original, files));
    const auto original = files.find(JoinPath(folder, BaseName(file.original)));
    if (original == files.end() || original->second.type == Tree::Type::kFolder)
      return Damaged(file.path, " is a hard link to ", file.original, ", which is no file");
    node = original->second;
  }
  ASSIGN_OR_RETURN(const std::string folder, FolderOf(file.path, files));
  const std::string path = JoinPath(folder, BaseName(file.path));
  if (node.type != Tree::Type::kFolder) EraseBelow(path, files);
  files[path] = std::move(node);
  return OkStatus();
}

}  // namespace

Status Allowance::TakeFile(uint64_t size) {
  unpacked_ += std::min(size, most_unpacked_ + 1);
  if (++files_ > limits::kImageFiles)
    return OverLimit("it has more than ", Grouped(limits::kImageFiles), " files");
  if (unpacked_ > most_unpacked_)
    return OverLimit("it unpacks to more than the limit of ", Grouped(most_unpacked_), " bytes");
  return OkStatus();
}

Status Allowance::TakeMemory(uint64_t bytes) {
  memory_ += bytes;
  if (memory_ <= limits::kImageKeptBytes) return OkStatus();
  return OverLimit("its symbols, paths and Python code pass the limit of ",
                   Grouped(limits::kImageKeptBytes), " bytes: mount or unpack it, and use --root");
}

StatusOr<Layer> ReadLayer(TarStream& tar, Allowance& allowance) {
  static std::atomic<uint64_t> files_read = 0;
  Layer layer;
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<TarStream::Member> member, tar.NextMember());
    if (!member) return layer;
    RETURN_IF_ERROR(allowance.TakeFile(member->size));
    RETURN_IF_ERROR(allowance.TakeMemory(member->path.size() + member->target.size()));
    if (member->path == "/") continue;
    LayerFile& file = layer.emplace_back(LayerFile{member->path});
    if (member->type == MemberType::kFolder) file.node = {Tree::Type::kFolder};
    if (member->type == MemberType::kSymlink) file.node = {Tree::Type::kLink, member->target};
    if (member->type == MemberType::kHardLink) file.original = member->target;
    if (member->type != MemberType::kFile) continue;
    StatusOr<Tree::Node> node = ReadLayerFile(*member, tar, allowance);
    RETURN_IF_ERROR(InContext(member->path, node.status()));
    file.node = *std::move(node);
    file.node.identity = {1, ++files_read};  // Its hard links share it.
  }
}

Status ApplyLayer(const Layer& layer, Files& files) {
  const auto is_mark = [](const LayerFile& file) {
    return BaseName(file.path).starts_with(kDeletionMark);
  };
  // A folder that takes the place of a link has to be there before the marks in it are followed.
  for (const LayerFile& file : layer) {
    const auto below = files.find(file.path);
    if (file.node.type == Tree::Type::kFolder && below != files.end()) below->second = file.node;
  }
  // A mark deletes only from the layers below, wherever it stands in its own.
  for (const LayerFile& file : layer) {
    if (is_mark(file)) RETURN_IF_ERROR(ApplyDeletion(file, files));
  }
  for (const LayerFile& file : layer) {
    if (!is_mark(file)) RETURN_IF_ERROR(ApplyFile(file, files));
  }
  return OkStatus();
}

}  // namespace symdb::image
