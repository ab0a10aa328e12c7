// The builds that a matrix compares, as the index has them: records, and where their tables are.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>
#include "core/results/compat.h"
#include "query/index.h"
#include "query/tables.h"

namespace symdb::matrix {

// A number that SymbolFinder has given to a symbol's name.
using NameNumber = uint32_t;

struct Import {
  NameNumber name = 0;
  std::string version;
  std::string library;  // That it names, as a load name. Empty if it names none.
};

struct Library {
  Binary binary;
  ArtifactPtr artifact;
  // Null for a library of a file, which has its table itself.
  Catalog* catalog = nullptr;
  std::shared_ptr<PackageView> package;
  TableRef table{};
  std::vector<Import> imports;  // Those that must be bound, once SymbolFinder has read them.
};

// One build on one platform.
struct BuildView {
  CompatResult::Build build;
  std::vector<std::string> dependencies;
  std::vector<Library> libraries;
  std::map<std::string, size_t> names;  // The load names that its libraries answer to.
  std::set<std::string> files;          // Where they and the links to them lie, from the prefix on.
  bool has_unreadable = false;

  const ArtifactInfo& info() const { return *build.artifact; }
  std::string LoadName(std::string_view name) const;
  std::string KeyOf(std::string_view name) const;  // What the library's releases share.
  bool Holds(std::string_view name) const { return names.contains(LoadName(name)); }
  bool HoldsKey(const std::string& key) const;
  // The positions of its libraries that `start` needs, at any depth.
  std::vector<size_t> Reachable(std::span<const std::string> start) const;
  // Whether importing the package loads that library, because one of its modules links it.
  bool IsLoadedByImport(size_t library) const;
  // Takes in the libraries of a package that is installed with it, unless it has them.
  void Absorb(const BuildView& part);
};

// It installs on every platform, and has no binaries.
inline bool IsEmptyAnywhere(const ArtifactInfo& build) {
  return build.portable && build.platforms.empty();
}

// Those that the filter lets through, oldest first. One without binaries is there for each platform
// where others have some.
StatusOr<std::vector<BuildView>> ReadBuilds(Index& index, const Filter& filter);
// Only those with binaries.
StatusOr<std::vector<BuildView>> ReadConsumers(Index& index, const Filter& filter);
StatusOr<BuildView> ReadBuild(Index& index, const ArtifactPtr& artifact, Platform platform);
std::vector<BuildView> BuildsOfFile(const Artifact& file, const Filter& filter);

// Drops the builds for the platforms that none of `others` has.
void KeepPlatformsOf(std::span<const BuildView> others, std::vector<BuildView>& builds);

}  // namespace symdb::matrix
