// The names that libraries are found by, and the roles that an artifact has towards them.
#pragma once

#include <functional>
#include <string>

#include "core/artifact.h"

namespace symdb {

// In what way an artifact provides or needs a name.
enum class NameRole : uint8_t { kSoname, kFileName, kSymlink, kVersionNode, kNeeded };
constexpr auto Spellings(NameRole) {
  return Spelled("soname", "file-name", "symlink", "version-node", "needed");
}

struct LibraryName {
  Side side;  // kExport for what it provides.
  NameRole role;
  std::string_view name;
  const Binary* binary = nullptr;  // Null for a symlink.
  const Symlink* link = nullptr;
  std::string_view library;  // That a needed version is expected in.
};

void ForEachLibraryName(const ArtifactContents& contents,
                        const std::function<void(const LibraryName&)>& visit);

bool NamedLikeSharedLibrary(std::string_view path);

// As loaders compare it: a DLL's in lower case.
std::string FoldLibraryName(std::string_view name);

// Without the hashes that auditwheel adds: "libgfortran-040039e1.so.5.0.0" to
// "libgfortran.so.5.0.0".
std::string WithoutVendorHash(std::string_view name);

// What all releases of a library share: "libtiff-91af027d.so.6.0.2" to "libtiff". The name of a
// version node stays as it is.
std::string LibraryKey(std::string_view name);

// Where the link leads, as a path in the same tree. Goes by the text alone.
std::string LinkTarget(const Symlink& link);

}  // namespace symdb
