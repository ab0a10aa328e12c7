// What a diagnosis remarks on, apart from its findings.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/packaging/platform.h"

namespace symdb {

// Files that cannot load, and need not.
struct UnloadableFiles {
  struct File {
    std::string path;
    std::string message;  // The loader's.
  };
  bool for_want_of_driver = false;  // Otherwise they are optional, or nothing opens them.
  std::vector<File> files;
};

// Files that load only after another, which their package seems to open first.
struct AssumedPreloads {
  struct File {
    std::string path;
    std::string after;
  };
  std::vector<File> files;
};

// Libraries that ldd misses, though the import found them.
struct MissedByLdd {
  std::vector<std::string> libraries;
};

struct TooManyErrors {
  uint64_t count = 0;
};

struct NoErrorFound {};

struct OnlyTextWasRead {};

// Some of a text's errors do not happen in this environment.
struct NotReproduced {
  std::string prefix;
};

struct AcceptedFindings {
  std::vector<std::string> ids;
};

// Search paths that leave the installation, and do no harm as a rule.
struct HazardousPaths {
  struct Entry {
    std::string entry;
    std::string path;
  };
  std::vector<Entry> entries;
};

// A package has both string ABIs, in binaries that do not call each other.
struct UnrelatedStringAbis {
  std::string old_path;
  std::string new_path;
};

// Versions of a dependency that a checked package cannot load with, and that pip takes only on
// request.
struct FailingPreReleases {
  std::string package;
  std::vector<std::string> versions;
};

// One thing that was not checked.
struct Unchecked {
  enum class Kind : uint8_t {
    kNoBinaries,
    kOtherPlatform,            // The binary `subject`, which is for `names[0]`.
    kPrograms,                 // Whether they find their libraries.
    kPythonApi,                // Whether each Python has it.
    kAssumedPreload,           // That the library `subject` is opened before `file`.
    kOptionalPart,             // `file`, which needs the library `subject`.
    kUnindexedDependencies,    // `names`.
    kUnindexedVersions,        // Of the package `subject`: all but `names`.
    kIncompleteBuild,          // The versions `names` of the package `subject`.
    kUnindexedLibrary,         // `subject`.
    kUnsearchedLibrary,        // `subject`, which is on no search path of `file`.
    kUnindexedLibrarySymbols,  // `names`, which `file` needs.
    kOpenersSymbols,           // `names`, which whatever opens `file` may have.
    kRunTime,                  // What modules do once they run.
    kUnindexedPackage,         // `subject`, of which more builds could settle a finding.
    kUnreadableIndex,          // `subject` is the cause.
    kNoModules,                // None was found.
    kLaterImports,             // Those of the module `subject` that only running it shows.
    kFailingOutsideImports,    // The files `names`, which the asked imports are not seen to load.
    kGoneFile,                 // `subject`, which a record lists and nothing is known to need.
    kUnloadableFile,           // `subject`, which is optional.
    kBrokenRequirement,        // `names[0]` of `subject`. `names[1]` is installed, or empty.
    kNoTrace,                  // The loader left none for the program `subject`.
    kNoRoomForTrace,           // No folder could hold it, or it was too long.
    kOwnTrace,                 // The user's own LD_DEBUG was left as it is.
    kLaterFailedOpens,         // Those past the limit.
    kEarlierErrorText,         // What a command printed before the part that is kept.
    kEnvironment,              // Only a text was read.
    kFailedFetch,              // `subject` is the cause.
    kUnindexedLocked,          // The package `subject`, in the version `names[0]`.
    kOtherBuildOfLocked,       // The same, for which the artifact `file` stood in.
    kUnbuiltLocked,            // The same, which has no wheel for the target.
    kUnreadableLocked,         // The same, of which some binaries cannot be read.
    kLocalLocked,              // The same, which is built from a folder of the user's own.
    kUnlockedDependency,       // `subject`, which the package `names[0]` requires.
    kMadeForOther,             // The package `subject` in `names[0]`, with the provider `names[1]`.
    kLeftOutOfLock,            // The extras, groups or environments `names`.
    kHostLibraries,            // Whether the system has `names`.
    kDelayedLibraries,         // Whether it has `names`, which are loaded at their first call.
    kUnresolved,               // The packages `names`, of which no resolver chose a version.
    kNewerUnindexed,           // Newer releases of `subject`, such as `names[0]`.
    kNewerNotOffered,  // The releases `names` of `subject`, which the resolver did not take.
    kLeftOutOfPick,    // The requirements `names`, which no index can meet.
    kEarlierProblems,  // Those that the packages `names` have in the environment as it is.
  };
  Kind kind = Kind::kNoBinaries;
  std::string subject;
  std::string file;
  std::vector<std::string> names;
  bool is_accepted = false;  // By the baseline, or by --allow-unchecked.

  bool operator==(const Unchecked&) const = default;
};

// Several kinds share a spelling.
std::string_view CodeOf(Unchecked::Kind kind);

// Whether it is a package of a lock file whose own binaries were not seen.
bool IsUnseenPackage(const Unchecked& item);
// Such a package, or other code that a module would load and that was not seen.
bool IsUnseenCode(const Unchecked& item);
// Whether it keeps `check` from passing: unseen code that is not accepted, nor the user's own.
bool StandsInWayOfPass(const Unchecked& item);
// What a baseline and SARIF call unseen code.
std::string IdOfUnseen(const Unchecked& item);

// Whether it keeps `run` from passing.
bool IsGapInTrace(const Unchecked& item);

struct NotChecked {
  std::vector<Unchecked> items;
};

using Note = std::variant<UnloadableFiles, AssumedPreloads, MissedByLdd, TooManyErrors,
                          NoErrorFound, OnlyTextWasRead, NotReproduced, AcceptedFindings,
                          HazardousPaths, UnrelatedStringAbis, FailingPreReleases, NotChecked>;

}  // namespace symdb
