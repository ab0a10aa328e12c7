// The library names and version nodes that an artifact provides and needs.
#pragma once

#include <functional>
#include <string>

#include "core/records/artifact.h"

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

// Where the link leads, as a path in the same tree. Goes by the text alone.
std::string LinkTarget(const Symlink& link);

}  // namespace symdb
