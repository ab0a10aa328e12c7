// A set of packages with fixed versions, from any kind of lock file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/artifact_info.h"
#include "core/packaging/marker.h"
#include "core/results/installation.h"

namespace symdb {

struct LockedFile {
  ArtifactInfo info;  // What its name and the lock say. The hash may be empty, and the size 0.
  std::string url;    // May be empty.

  // Nothing unless it is named like a wheel or a conda package. `place` is an address or a name.
  static std::optional<LockedFile> At(std::string_view place);
};

// A need of a package, in a lock that leaves it to the installer to follow them.
struct LockedNeed {
  std::string name;
  std::optional<size_t> package;    // Its position in the lock, if the need says which is meant.
  std::vector<std::string> ranges;  // Otherwise one of these has to allow it, if there are any.
  std::string marker;
  std::string only_for_extra;       // Of the package that has the need.
  std::vector<std::string> extras;  // Of the one that is needed.
};

struct LockedPackage {
  enum class Origin : uint8_t {
    kUnknown,      // `source`, or else wherever the tool looks.
    kPublicIndex,  // Poetry says so by naming none.
    kAddress,      // A file or a repository, and no index.
    kFolder,       // Code of the user's own.
    kProject,      // The lock's own project, or a member of its workspace.
  };
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string version;
  std::string build;
  Origin origin = Origin::kUnknown;
  std::string source;  // An index or a channel, as the lock writes it. May be empty.
  std::string marker;
  std::string variant;  // The name of the LockVariant that it is part of. May be empty.
  uint64_t line = 0;    // 0 if it is not known.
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

// One of the platforms of a pixi.lock, which may have several for one subdir.
struct LockVariant {
  std::string name;
  Platform platform;
  uint64_t least_glibc = 0;  // Its minor number.
  bool needs_cuda = false;
};

// An extra or a group of a uv project that cannot be installed together with some others.
struct ConflictingPart {
  ProjectPart part;
  std::string marker_name;  // See UvConflictName.
  std::vector<LockedNeed> roots;
};

struct Lock {
  enum class Kind : uint8_t {
    kUv,
    kPylock,
    kPoetry,
    kPdm,
    kPipfile,
    kPixi,
    kCondaLock,
    kRequirements,
    kCondaList,
  };
  Kind kind = Kind::kRequirements;
  std::string path;
  std::string requires_python;            // In its own words, for a message.
  std::string python_marker;              // The same as a marker.
  std::vector<std::string> environments;  // Markers. If there are any, it is only for those.
  std::optional<PythonVersion> python;    // That it was made for, if it says.
  std::vector<LockedPackage> packages;
  // If they are set, what is installed is what they lead to. Otherwise it is each package whose
  // marker holds.
  std::optional<std::vector<LockedNeed>> roots;
  ChosenParts chosen;  // By a plain installation.
  std::vector<std::vector<ConflictingPart>> conflicts;
  std::vector<LockVariant> variants;  // The first that suits is installed.
  std::vector<std::string> left_out;  // Extras, groups and environments that are not installed.
};

}  // namespace symdb
