#include "core/library_name.h"

#include <filesystem>

#include "core/text.h"

namespace symdb {

namespace {

bool IsDllName(std::string_view name) {
  const std::string end =
      name.size() > 4 && name[name.size() - 4] == '.' ? Lower(name.substr(name.size() - 3)) : "";
  return end == "dll" || end == "pyd";
}

}  // namespace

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

bool NamedLikeSharedLibrary(std::string_view path) {
  return path.ends_with(".so") || Contains(BaseName(path), ".so.") || path.ends_with(".dylib") ||
         IsDllName(path);
}

std::string FoldLibraryName(std::string_view name) {
  return IsDllName(name) ? Lower(name) : std::string(name);
}

std::string WithoutVendorHash(std::string_view name) {
  // delvewheel puts 32 digits before the last dot, and auditwheel 8 before the first.
  if (const size_t dash = name.rfind('-'); IsDllName(name) && dash != std::string_view::npos &&
                                           name.size() - dash == 37 &&
                                           FromHex(name.substr(dash + 1, 32))) {
    return Cat(name.substr(0, dash), name.substr(dash + 33));
  }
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
  if (IsDllName(name)) return Lower(LibraryStem(name));
  return std::string(NamedLikeSharedLibrary(name) || name.ends_with(".a") ? LibraryStem(name)
                                                                          : name);
}

std::string LinkTarget(const Symlink& link) {
  return (std::filesystem::path(link.path).parent_path() / link.target).lexically_normal();
}

}  // namespace symdb
