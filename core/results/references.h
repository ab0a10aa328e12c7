// How a diagnosis refers to packages, files and the system that they are on.
#pragma once

#include <optional>
#include <string>

#include "core/abi/binding.h"
#include "core/base/enum_names.h"
#include "core/packaging/artifact_info.h"
#include "core/packaging/os_release.h"
#include "core/packaging/python_version.h"

namespace symdb {

struct PackageRef {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;
  std::string version;  // Empty if it is not known.

  static PackageRef Of(const ArtifactInfo& info) {
    return {info.ecosystem, info.name, info.version};
  }
  auto operator<=>(const PackageRef&) const = default;
};

struct FileRef {
  std::string path;  // Or only a name, if a pasted text gives no more.
  std::optional<PackageRef> package;
};

// What installs the libraries that a package leaves to others.
enum class Installer : uint8_t { kUnknown, kApt, kDnf, kApk, kConda, kPip, kBrew, kWinget };
constexpr auto Spellings(Installer) {
  return Spelled("unknown", "apt", "dnf", "apk", "conda", "pip", "brew", "winget");
}

// Where the failure happens, as far as that is known.
struct System {
  Os os = Os::kLinux;
  std::optional<Arch> arch;
  std::optional<Libc> libc;
  uint64_t glibc_minor = 0;
  OsRelease macos;
  std::optional<PythonVersion> python;
  Installer installer = Installer::kUnknown;
  bool is_imagined = false;  // Its packages are only locked or picked.
  bool is_image = false;  // Of a container, so its packages are installed by a line of its recipe.
};

// What is being diagnosed.
enum class Setting : uint8_t {
  kEnvironment,  // Its files are there to read.
  kLoadError,    // A pasted error of a loader.
  kLinkError,    // A pasted error of a linker.
  kPackage,      // A package file, before it is installed.
};

// Who is expected to supply a library.
enum class LibraryKind : uint8_t {
  kOrdinary,
  kGlibc,
  kMusl,
  kCompilerRuntime,
  kSystem,  // Another that manylinux wheels may expect of a system.
  kGpuDriver,
  kMacosSystem,
  kWindowsSystem,
  kLibpython,
  kInterpreter,
};

}  // namespace symdb
