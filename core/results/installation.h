// A change to an environment's packages, as data. installers/ turns it into steps.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/packaging/requirement.h"

namespace symdb {

// A program and its arguments.
using Step = std::vector<std::string>;

// What keeps a record of an environment's packages, and puts them back at its next sync.
struct Project {
  enum class Kind : uint8_t { kUv, kPoetry, kPdm, kPixi, kRequirementsFile, kEnvironmentFile };
  Kind kind = Kind::kUv;
  std::string file;      // Its manifest, the list itself, or a script that uv has locked.
  bool is_here = false;  // It is in the working folder, where its tool finds it.

  bool HasTool() const { return kind < Kind::kRequirementsFile; }
  bool IsScript() const { return file.ends_with(".py"); }
};
constexpr auto Spellings(Project::Kind) {
  return Spelled("uv", "poetry", "pdm", "pixi", "requirements", "environment");
}

// Some text of a manifest: "^6.7" in `core = "^6.7"`, or "core>=6.7" in `"core>=6.7; os_name ==
// 'nt'"`.
struct WrittenRange {
  std::string file;
  uint64_t line = 0;
  uint64_t column = 0;
  uint64_t occurrence = 1;  // Of that text in the line.
  std::string text;
  bool has_name = true;
};

// One of a project's own requirements, and where it stands.
struct Declaration {
  enum class Place : uint8_t {
    kMain,
    kExtra,
    kGroup,       // Also a feature of pixi's.
    kUvDev,       // tool.uv.dev-dependencies.
    kConstraint,  // It narrows or overrides, and asks for nothing.
  };
  Requirement requirement;  // In PEP 508's or conda's words, whatever the manifest's are.
  std::vector<std::string> other_ranges;  // That Poetry's "||" allows too.
  Place place = Place::kMain;
  std::string group;                 // The name of the extra or of the group.
  std::string member;                // Of a uv workspace. Empty for its root.
  std::string source;                // The name of its index in Poetry, or of its channel in pixi.
  bool is_for_one_platform = false;  // For pixi: a change has to name the platform.
  bool is_default = true;            // A plain installation has it.
  bool tool_can_edit = true;  // Otherwise the tool's `add` would lose a part of it, or miss it.
  std::optional<WrittenRange> written;
  // Set for a feature that only pixi's other environments have: those that they share with this
  // one.
  std::optional<std::vector<std::string>> only_beside;

  bool Allows(const ArtifactInfo& build) const;
};

// An extra or a group.
struct ProjectPart {
  Declaration::Place place = Declaration::Place::kExtra;
  std::string group;
  std::string member;

  bool Has(const Declaration& entry) const;
};

// How an environment stands to its project's lock.
struct LockState {
  // The locked builds that are not installed, each as the lock has it.
  std::vector<ArtifactInfo> drift;
  // Of the parts that conflict with each other: those that are installed, and their rivals.
  std::vector<ProjectPart> chosen;
  std::vector<ProjectPart> ruled_out;
  // The packages of which the lock may need other builds elsewhere, such as 2.5.1+cpu and 2.5.1.
  std::set<std::string> forked;
};

// Whether an indexed build is what the user's own installer would get by that name and version.
struct SourceMatch {
  enum class Kind : uint8_t {
    kSame,    // For all that is known.
    kUnsure,  // The user's sources may have another file.
    kOther,   // It is from a place that the package does not come from.
  };
  Kind kind = Kind::kSame;
  bool is_from_there = false;   // The index says that it was read from one of those sources.
  bool may_have_rival = false;  // For "==1.0", another source may have a 1.0+cu1 that pip prefers.
};

// An index or a channel, as a command may name it.
struct PackageSource {
  std::string name;     // That Poetry has to be given, to keep a package there.
  std::string address;  // Without credentials. Empty if it is not known, or may hold a secret.
  bool is_links = false;
  bool is_configured = true;      // Otherwise a command has to give the address.
  bool replaces_default = false;  // Otherwise such a command adds it to the default index.
  bool needs_login = false;       // With credentials, which no command may show.
};

// One build, and what it takes to make an installer choose just that.
struct PinnedBuild {
  ArtifactInfo info;  // Its `source` is the word of whoever made the index, and is in no command.
  bool has_local_rival = false;  // "==2.5.1" would also take 2.5.1+cpu.
  std::string tag;               // Set if the installer prefers another wheel of this version.
  bool is_recorded = true;       // Otherwise another of the builds requires it.
  bool is_left_to_tool = false;  // uv is not told to lock just this version.
  PackageSource source;

  // Otherwise it only stands for the package, of which Installation::requirements gives a range.
  bool IsExact() const { return !info.version.empty(); }
};

// Without its build, a conda package's allows every build of its version.
std::string ExactRequirement(const PinnedBuild& pin, bool with_build);

// All that an installer needs to be told to install exactly some builds, and nothing else.
struct Installation {
  enum class Tool : uint8_t { kPip, kUv, kConda, kMamba, kMicromamba };
  Tool tool = Tool::kPip;
  std::optional<Project> project;  // If it is set, its tool does the work.
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string python;
  std::string prefix;  // Empty if the environment is not known.
  std::string target;  // A folder on PYTHONPATH.
  bool has_pip = true;
  bool for_user = false;
  bool externally_managed = false;
  bool again = false;  // One of the builds is installed already.
  std::vector<PinnedBuild> builds;
  bool solves = false;  // The installer brings what they need.
  bool breaks_requirements = false;
  std::vector<std::string> requirements;  // That it is given besides, as ranges.
  std::vector<std::string> dependants;    // That may have to change with the builds.
  std::string subdir;                     // conda's name for the platform.
  std::string channel;                    // That symdb's own data names for the requirements.
  // For a project's tool: those that give way, and where a package that has none is to be added.
  std::vector<Declaration> declarations;
  std::vector<ProjectPart> parts;  // That a sync has to name, or it would install their rivals.
  std::vector<PackageSource> file_sources;  // That the project's requirements file adds.
  bool may_reach_namesake = false;  // No command would be sure to keep each package's source.
};
constexpr auto Spellings(Installation::Tool) {
  return Spelled("pip", "uv", "conda", "mamba", "micromamba");
}

// What an installer's dry run of one says.
struct Resolution {
  bool resolves = false;
  std::vector<ArtifactInfo> changes;  // What it would install: names, versions and conda's builds.
};

}  // namespace symdb
