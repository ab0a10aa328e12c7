#include "core/records/library_roles.h"
#include "core/base/path.h"

namespace symdb {

void ForEachLibraryName(const ArtifactContents& contents,
                        const std::function<void(const LibraryName&)>& visit) {
  for (const Binary& binary : contents.binaries) {
    const std::string_view file = BaseName(binary.path);
    const std::string_view soname =
        binary.platform.os == Os::kMacos ? BaseName(binary.soname) : binary.soname;
    if (!soname.empty()) visit({Side::kExport, NameRole::kSoname, soname, &binary});
    if (binary.kind != BinaryKind::kExecutable &&
        FoldLibraryName(file) != FoldLibraryName(soname)) {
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

std::string LinkTarget(const Symlink& link) {
  return NormalPath(PathFrom(DirName(link.path), link.target));
}

}  // namespace symdb
