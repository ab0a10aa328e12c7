#include "core/library_name.h"

#include <filesystem>

#include "core/text.h"

namespace symdb {

void ForEachLibraryName(const ArtifactContents& contents,
                        const std::function<void(const LibraryName&)>& visit) {
  for (const Binary& binary : contents.binaries) {
    const std::string_view file = BaseName(binary.path);
    if (!binary.soname.empty()) visit({Side::kExport, NameRole::kSoname, binary.soname, &binary});
    if (binary.kind != BinaryKind::kExecutable && file != binary.soname) {
      visit({Side::kExport, NameRole::kFileName, file, &binary});
    }
    for (const std::string& version : binary.versions_defined) {
      visit({Side::kExport, NameRole::kVersionNode, version, &binary});
    }
    for (const std::string& needed : binary.needed) {
      visit({Side::kImport, NameRole::kNeeded, BaseName(needed), &binary});
    }
    for (const VersionNeed& need : binary.versions_needed) {
      visit({Side::kImport, NameRole::kVersionNode, need.version, &binary, nullptr, need.library});
    }
  }
  for (const Symlink& link : contents.symlinks) {
    if (NamedLikeSharedLibrary(link.path)) {
      visit({Side::kExport, NameRole::kSymlink, BaseName(link.path), nullptr, &link});
    }
  }
}

bool NamedLikeSharedLibrary(std::string_view path) {
  return path.ends_with(".so") || Contains(BaseName(path), ".so.");
}

std::string WithoutVendorHash(std::string_view name) {
  constexpr size_t kMarkBytes = 9;
  std::string_view stem = name.substr(0, name.find('.'));
  const std::string_view rest = name.substr(stem.size());
  while (stem.size() > kMarkBytes && stem[stem.size() - kMarkBytes] == '-' &&
         FromHex(stem.substr(stem.size() - kMarkBytes + 1))) {
    stem.remove_suffix(kMarkBytes);
  }
  return Cat(stem, rest);
}

std::string LibraryKey(std::string_view name) {
  return std::string(NamedLikeSharedLibrary(name) || name.ends_with(".a") ? LibraryStem(name)
                                                                          : name);
}

std::string LinkTarget(const Symlink& link) {
  return (std::filesystem::path(link.path).parent_path() / link.target).lexically_normal();
}

}  // namespace symdb
