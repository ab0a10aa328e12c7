#include "diagnose/facts/unshipped.h"

#include <algorithm>
#include <map>

#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "diagnose/facts/text_clues.h"
#include "judge/data/packages.h"
#include "judge/system.h"

namespace symdb {
namespace {

struct IndexedFile {
  ArtifactPtr build;
  std::string path;
};

StatusOr<std::vector<IndexedFile>> FilesNamed(Index& index, const Filter& filter,
                                              std::string_view name) {
  std::vector<IndexedFile> files;
  if (NamedLikeSharedLibrary(name)) {
    ASSIGN_OR_RETURN(const std::vector<LibraryMatch> matches, index.Libraries(name, filter));
    for (const LibraryMatch& match : matches) files.push_back({match.artifact, match.path});
  } else {
    ASSIGN_OR_RETURN(const Occurrences found,
                     index.Lookup({{Cat("PyInit_", name)}}, Side::kExport, filter));
    for (const Match& match : found.matches) files.push_back({match.artifact, match.path});
  }
  return files;
}

// Many packages have a module called _C.
void KeepOnePackage(const Clues& clues, std::vector<IndexedFile>& files) {
  const auto is_shown = [&clues](const IndexedFile& file) {
    return FindListed(clues, file.build->name) != nullptr ||
           std::ranges::count(clues.folders, PackageOfPath("site-packages/" + file.path)) > 0;
  };
  if (!clues.folders.empty() || std::ranges::any_of(files, is_shown))
    std::erase_if(files, std::not_fn(is_shown));
  const auto has_listed_version = [&clues](const IndexedFile& file) {
    const Clues::Package* listed = FindListed(clues, file.build->name);
    return listed != nullptr && listed->version == file.build->version;
  };
  if (std::ranges::any_of(files, has_listed_version))
    std::erase_if(files, std::not_fn(has_listed_version));
  const auto is_in_last_frame = [&clues](const IndexedFile& file) {
    return !clues.folders.empty() &&
           clues.folders.back() == PackageOfPath("site-packages/" + file.path);
  };
  if (std::ranges::any_of(files, is_in_last_frame))
    std::erase_if(files, std::not_fn(is_in_last_frame));
  if (!files.empty() && files.front().build->name != files.back().build->name) files.clear();
}

// A slim container lacks some that manylinux allows, such as libGL. A new Windows lacks the
// runtime of Visual C++.
bool IsOnEverySystem(Os os, const std::string& name) {
  const LibraryKind kind = KindOfLibrary(os, name);
  if (os == Os::kWindows)
    return kind == LibraryKind::kWindowsSystem || kind == LibraryKind::kLibpython;
  return IsOfSystem(kind) && kind != LibraryKind::kSystem;
}

std::vector<std::string> UnshippedNeeds(const ArtifactContents& contents, const std::string& path) {
  std::map<std::string, const Binary*> shipped;
  std::vector<const Binary*> reached;
  for (const Binary& binary : contents.binaries) {
    shipped[FoldLibraryName(BaseName(binary.path))] = &binary;
    if (binary.path == path) reached = {&binary};
  }
  std::vector<std::string> names;
  for (size_t next = 0; next < reached.size(); ++next) {
    const Binary& binary = *reached[next];

    for (size_t i = 0; i < binary.needed.size(); ++i) {
      const std::string& name = binary.needed[i];
      if (binary.KindOfNeed(i) == NeedKind::kWeak || binary.KindOfNeed(i) == NeedKind::kDelayed)
        continue;
      if (const auto own = shipped.find(FoldLibraryName(BaseName(name))); own != shipped.end()) {
        AddOnce(reached, own->second);
      } else if (!IsOnEverySystem(binary.platform.os, name)) {
        AddOnce(names, name);
      }
    }
  }
  return names;
}

}  // namespace

StatusOr<std::optional<MissingLibraries>> FindUnshippedNeeds(Index& index, const Clues& clues,
                                                             Os os, std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  if (name.empty()) return std::nullopt;
  const Filter filter{.ecosystem = Ecosystem::kWheel, .os = os, .arch = clues.arch};
  ASSIGN_OR_RETURN(std::vector<IndexedFile> files, FilesNamed(index, filter, name));
  KeepOnePackage(clues, files);
  if (files.empty()) return std::nullopt;
  const IndexedFile& file = files.back();
  ASSIGN_OR_RETURN(const ArtifactContents contents, index.Contents(*file.build));
  MissingLibraries libraries{UnshippedNeeds(contents, file.path), PackageRef::Of(*file.build)};
  if (libraries.names.empty()) return std::nullopt;
  return libraries;
}

}  // namespace symdb
