// What a user can do about a finding, as data. installers/ makes its steps, and report/ its words.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/results/evidence.h"
#include "core/results/installation.h"

namespace symdb {

// Advice that speaks only of the finding's own consumer, provider and library.
enum class Advice : uint8_t {
  kGetBuildForThisSystem,
  kGetBuildForThisPython,
  kGetBuildForOlderGlibc,
  kGetBuildForThisMacos,
  kGetAnotherBuild,
  kGetMatchingBuild,
  kGetEarlierProvider,
  kGetLaterProvider,
  kUpdateProvider,
  kUpdateRuntime,
  kRestoreInterpreter,
  kSupplyLibrary,
  kSupplySystemLibrary,
  kInstallGpuDriver,
  kReachLibrary,
  kReplaceFile,
  kClearExecutableStack,
  kGetBuildForLargerPages,
  kInspectFile,
  kMoveFileAside,
  kLeaveProvidersFolder,
  kLeaveOtherGlibc,
  kLookForEarlierLoad,
  kLookForOtherCopy,
  kIgnoreWarning,
  kRebuildForStringAbi,
  kRebuildAgainstProvider,
  kLinkProvider,
  kLoadProviderFirst,
  kReportToMaintainers,
  kIndexMore,
  kImportBeforeOthers,
  kBuildOnOlderSystem,
  kVendorLibrary,
  kFixSearchPath,
  kGetNumpy2Build,
  kGetOtherRelease,
  kGetBuildForSameCuda,
  kKeepOneCopy,
  kUseOffscreen,
  kRunDoctor,
  kGetBuildForOlderProcessor,
  kNarrowDownCrash,
  kUnsetPythonHome,
  kMakeReadable,
  kGetWheelForOtherStringAbi,
  kCompileWheelHere,
  kActivateEnvironment,
  kSignAgain,
  kAllowByPolicy,
  kDropRepeatedCommand,
  kDefineEntryPoint,
};

// --- Changes that the model can try.

// Of LD_LIBRARY_PATH or LD_PRELOAD.
struct EditVariable {
  enum class Variable : uint8_t { kLibraryPath, kPreload };
  enum class Edit : uint8_t { kRemove, kPrepend, kAppend };
  Variable variable = Variable::kLibraryPath;
  Edit edit = Edit::kRemove;
  std::string entry;
};
constexpr auto Spellings(EditVariable::Variable) {
  return Spelled("LD_LIBRARY_PATH", "LD_PRELOAD");
}

// Gives the consumer one more library to load.
struct AddNeed {
  std::string library;
};

// Builds that were tried together. The first is the one in question, and the others go with it.
struct InstallBuilds {
  std::vector<ArtifactPtr> builds;
  bool same_version = false;     // The first is another build of the installed version.
  bool other_python = false;     // Some were tried as built for another Python.
  bool other_source = false;     // Some may not be the files that the user's own sources have.
  bool with_companions = false;  // They need changes to other packages, which could not be tried.
  bool loads_without_companions = false;
  std::vector<PackageRef> companions;  // That the installer would bring, if it was asked.
};

// The environment has drifted from its project's lock, whose packages are put back.
struct SyncProject {
  std::vector<PackageRef> locked;  // Those that the finding is about.
};

// --- Those that it cannot.

struct Reinstall {
  PackageRef package;
  std::optional<PackageRef> rival;  // That installs the same file.
};

// A version that has what is missing, going by the index alone.
struct TryVersion {
  ArtifactPtr build;
  // What to install for it: the same project in the user's own ecosystem. Empty if that is unknown.
  std::optional<PackageRef> package;
};

// Any version in a range, which the installer is left to choose.
struct InstallWithin {
  PackageRef package;    // Without a version.
  std::string versions;  // Such as "<2".
};

// The packages that hold some libraries.
struct InstallSystemPackages {
  Installer installer = Installer::kApt;
  std::vector<std::string> packages;
  bool checked = true;  // The names were checked against the real packages.
};

// Another package of the same project, which needs fewer libraries.
struct UseLighterPackage {
  std::string installed;
  std::string lighter;
};

// The channel's own build of a package, in place of its wheel.
struct UseCondaPackage {
  std::string name;
  std::string channel;
  bool by_uv = false;  // The wheel is removed with uv.
};

// The text lists a version that should have it.
struct LoadListedCopy {
  PackageRef package;
};

struct ImportFirst {
  std::string package;
  std::string before;  // Empty if it is the host of a plug-in.
};

// A library has it, and its package cannot load that without the GPU driver.
struct InstallDriverFor {
  std::string library;
};

// The old one is moved aside.
struct RemakeVenv {
  std::string prefix;
  std::string python;                 // That makes the new one.
  std::vector<std::string> packages;  // Those that no other requires.
};

// For a maintainer: require this package.
struct Require {
  enum class Kind : uint8_t { kAnyVersion, kRange, kSomeBuilds, kNoneWorks };
  Kind kind = Kind::kAnyVersion;
  std::string package;
  std::string range;  // The whole requirement.
};

using Remedy = std::variant<Advice, EditVariable, AddNeed, InstallBuilds, Reinstall, TryVersion,
                            LoadListedCopy, ImportFirst, InstallDriverFor, Require, InstallWithin,
                            InstallSystemPackages, UseLighterPackage, UseCondaPackage, SyncProject,
                            RemakeVenv>;

// A remedy, made concrete for one environment.
struct Fix {
  Remedy remedy;
  std::optional<Installation> installation;
  std::optional<std::string> variable_value;  // After an EditVariable.
  std::vector<BrokenRequirement> conflicts;   // That it goes against.
  bool verified = false;                      // It was put into the model, and everything loaded.
  std::optional<bool> resolves;               // In an installer's dry run, if there was one.
  std::optional<RejectedBuild> leaves;        // It cures its finding, and this still fails.

  std::vector<std::string> requirements;  // To record, so that it lasts.
  std::vector<std::string> replaces;      // The project's own, which it goes against.
  std::optional<Project> project;         // Where they go.

  Os os = Os::kLinux;               // Whose shell the steps are for.
  std::vector<Step> steps;          // That carry it out. Each runs if those before it worked.
  std::vector<Step> lasting_steps;  // That record `requirements` with the project's tool.
  std::vector<std::string> lasting_lines;  // Or else the lines for the project's file.

  bool lacks_login = false;  // The steps name an address without its credentials.

  // That it installs or requires.
  std::optional<PackageRef> Package() const;
};

}  // namespace symdb
