// A set of packages with fixed versions, from any kind of lock file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/artifact_info.h"
#include "core/packaging/marker.h"

namespace symdb {

struct LockedFile {
  ArtifactInfo info;  // What its name and the lock say. The hash may be empty, and the size 0.
  std::string url;    // May be empty.

  // Nothing unless it is named like a wheel or a conda package. `place` is an address or a name.
  static std::optional<LockedFile> At(std::string_view place);
};

// One package's need of another, in a lock that leaves it to the installer to follow them.
struct LockedNeed {
  size_t package = 0;  // Its position in the lock.
  std::string marker;
  std::string only_for_extra;       // Of the package that has the need.
  std::vector<std::string> extras;  // Of the one that is needed.
};

struct LockedPackage {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string version;
  std::string build;
  std::string source;  // An index or a channel. May be empty.
  std::string marker;
  bool is_project = false;  // It is the lock's own project, or a member of its workspace.
  // If `lists_files` and none of them suits, the package is built when it is installed.
  bool lists_files = false;
  std::vector<LockedFile> files;
  std::vector<std::string> hashes;  // Of the files that may be taken, where no file is named.
  std::vector<LockedNeed> needs;
  std::vector<std::string> dependencies;  // As requirements. For wheels they may be only names.
  std::vector<std::string> constraints;
  bool has_record = false;  // Those two are the channel's, which go before the package's own.

  // The requirement that asks for just this release.
  std::string Pin() const;
};

struct Lock {
  enum class Kind : uint8_t { kUv, kPylock, kPoetry, kPdm, kPixi, kRequirements, kCondaList };
  Kind kind = Kind::kRequirements;
  std::string path;
  std::string requires_python;
  std::optional<PythonVersion> python;  // That it was made for, if it says.
  std::vector<LockedPackage> packages;
  std::vector<std::string> sources;   // That it names for all its packages.
  std::vector<std::string> left_out;  // Extras, groups and environments that are not installed.

  // Those that a plain installation takes on the target, one of each name.
  std::vector<const LockedPackage*> PackagesFor(const MarkerTarget& target) const;
};

}  // namespace symdb
