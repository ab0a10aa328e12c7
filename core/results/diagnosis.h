// What doctor, explain and check answer.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/results/finding.h"
#include "core/results/note.h"
#include "core/results/reported_error.h"

namespace symdb {

struct FoundLibrary {
  std::string name;
  std::string path;
  SearchRule rule = SearchRule::kPath;
  std::string needed_by;
};

// What became of one indexed build, as a cure.
struct Probe {
  enum class Verdict : uint8_t {
    kShort,  // The failure stays.
    kPast,   // The failure goes, and another comes.
    kCures,
  };
  std::string version;
  Verdict verdict = Verdict::kShort;
  auto operator<=>(const Probe&) const = default;
};

// A package of which more indexed builds could settle a cause or give a fix.
struct WantedPackage {
  enum class Purpose : uint8_t {
    kCure,       // Some version, to be searched for.
    kCompanion,  // The one that `versions` names.
    kRange,      // The newest few of `versions`.
  };
  enum class Direction : uint8_t { kEither, kDown, kUp };

  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string near;      // The installed version. Empty if there is none.
  std::string versions;  // That are of use; empty for any.
  Purpose purpose = Purpose::kCure;
  Direction direction = Direction::kEither;  // In which a cure is likelier.
  std::vector<std::string> bounds;           // What installed packages require of it.
  std::string built_against;                 // The series that the consumer's bound points to.
  std::vector<Probe> probes;
  bool near_is_unread = false;  // Only a text names that version, so it has to be fetched too.
  bool has_fix = false;         // Its finding has one that breaks no requirement.
  auto operator<=>(const WantedPackage&) const = default;
};

enum class EnvironmentKind : uint8_t { kVenv, kConda, kSystem };
constexpr auto Spellings(EnvironmentKind) { return Spelled("venv", "conda", "system"); }

struct EnvironmentSummary {
  std::string prefix;
  EnvironmentKind kind = EnvironmentKind::kVenv;
  uint64_t checked = 0;   // Modules, and libraries that packages open.
  bool imagined = false;  // It is what a lock file would install.
  bool free_threaded = false;
  std::optional<Project> project;
  bool is_uvs = false;
  std::vector<ArtifactInfo> installed;
  bool is_elsewhere = false;  // It is a saved report or another root, so its paths are not ours.
  std::string compiled_list;  // Requirements that a tool has written for it. May be empty.
  std::map<std::string, std::string> channels;  // By conda package, as InstalledPackage::address.
  std::set<std::string> direct;                 // The wheels that were installed from no index.
};

// The versions of a provider that a checked package can load against.
struct ProviderRange {
  std::string package;
  std::string declared;
  std::string proposed;  // Empty if no indexed build works.
  std::vector<std::string> working;
  std::vector<std::string> failing;  // In some build, or all.
};

// A package that a lock's tool would install.
struct JudgedPackage {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string version;
  uint64_t line = 0;  // Of the lock file. 0 if it is not known.
};

// How the user's own command ended.
struct Ending {
  std::optional<int> exit_status;
  std::optional<int> signal;

  bool failed() const { return exit_status != 0; }
};

struct Diagnosis {
  enum class Command : uint8_t { kDoctor, kExplain, kCheck, kRun };
  Command command = Command::kDoctor;
  std::string subject;  // The file that was checked or loaded.
  std::optional<EnvironmentSummary> environment;
  System system;
  bool indexed = false;  // There was an index to ask.
  std::vector<ReportedError> errors;
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::vector<Unchecked> unchecked;  // Besides those in a note.
  std::optional<Ending> ending;
  std::vector<FoundLibrary> libraries;  // Only if they were asked for.
  std::vector<ProviderRange> ranges;
  std::vector<WantedPackage> wanted;
  bool fetched = false;  // What is wanted has been looked for.
  std::vector<JudgedPackage> locked;
  Status inconclusive;  // Why it is no pass, though nothing was found.
};

// What one `check` found in all its files.
struct CheckedFiles {
  struct File {
    std::string path;
    Diagnosis diagnosis;
  };
  std::vector<File> files;
  bool just_one = false;  // One file was named, and no folder.
  Status inconclusive;    // Why it is no pass, though nothing was found.
};

}  // namespace symdb
