// What a user can do about a finding, as data. report/ words each, and makes its shell command.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/results/evidence.h"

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
  kListDllImports,
  kImportBeforeOthers,
  kBuildOnOlderSystem,
  kFixSearchPath,
  kGetNumpy2Build,
  kGetOtherRelease,
  kGetBuildForSameCuda,
  kKeepOneCopy,
  kUseOffscreen,
  kRunDoctor,
  kGetBuildForOlderProcessor,
  kNarrowDownCrash,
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
  bool with_companions = false;  // They require what is not indexed, so they could not be tried.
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

// For a maintainer: require this package.
struct Require {
  enum class Kind : uint8_t { kAnyVersion, kRange, kSomeBuilds, kNoneWorks };
  Kind kind = Kind::kAnyVersion;
  std::string package;
  std::string range;  // The whole requirement.
};

using Remedy = std::variant<Advice, EditVariable, AddNeed, InstallBuilds, Reinstall, TryVersion,
                            LoadListedCopy, ImportFirst, InstallDriverFor, Require, InstallWithin,
                            InstallSystemPackages, UseLighterPackage>;

// All that an installer needs to be told to install exactly some builds, and nothing else.
struct Installation {
  enum class Tool : uint8_t { kPip, kUv, kConda, kMamba, kMicromamba };
  Tool tool = Tool::kPip;
  std::string python;
  std::string prefix;  // Empty if the environment is not known.
  std::string target;  // A folder on PYTHONPATH.
  bool for_user = false;
  bool externally_managed = false;
  bool again = false;  // One of the builds is installed already.
  std::vector<ArtifactInfo> builds;
  // If there are any, the builds give only a source, and the installer brings what these need.
  std::vector<std::string> requirements;
};
constexpr auto Spellings(Installation::Tool) {
  return Spelled("pip", "uv", "conda", "mamba", "micromamba");
}

// A remedy, made concrete for one environment.
struct Fix {
  Remedy remedy;
  std::optional<Installation> installation;
  std::optional<std::string> variable_value;  // After an EditVariable.
  std::vector<BrokenRequirement> conflicts;   // That it goes against.
  bool verified = false;                      // It was put into the model, and everything loaded.

  // That it installs or requires.
  std::optional<PackageRef> Package() const;
};

}  // namespace symdb
