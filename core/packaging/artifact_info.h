// The identity of a package file, and the order of versions in each ecosystem.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/packaging/platform.h"
#include "core/packaging/python_version.h"

namespace symdb {

// Raise this when a change to the readers changes what they record: `index` then reads again what
// an older reader read.
inline constexpr uint32_t kReaderVersion = 3;

enum class Ecosystem : uint8_t { kConda, kWheel };
constexpr auto Spellings(Ecosystem) { return Spelled("conda", "wheel"); }
inline constexpr std::array kEcosystems = {Ecosystem::kConda, Ecosystem::kWheel};

// What every answer says about one package file.
struct ArtifactInfo {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string name;  // Normalised for a wheel.
  std::string version;
  std::string build;  // conda's build string, or a wheel's build tag.
  uint64_t build_number = 0;
  std::string file_name;  // As published, whatever the local copy is called.
  std::string sha256;     // Raw bytes.
  uint64_t size = 0;
  std::string source;             // The channel or index. Empty for a local file.
  std::vector<std::string> tags;  // A wheel's, expanded and sorted.
  std::string subdir;             // A conda package's.
  std::string requires_python;    // In the ecosystem's own syntax.
  bool yanked = false;
  bool ranged = false;   // Read in parts from a server, so its published hash was not checked.
  bool skimmed = false;  // Some of its libraries were read only at their ends, or in a sibling.
  // Those of its binaries or, if it has none, those that it claims and that symdb reads.
  std::vector<Platform> platforms;
  bool portable = false;  // It has no binaries and installs anywhere.
  uint32_t binary_count = 0;
  uint32_t unreadable_count = 0;
  uint32_t reader_version = kReaderVersion;
  uint64_t observed = 0;  // When it was read, in seconds since 1970.
  uint64_t built = 0;     // When it was built, likewise. 0 if it does not say.
};

using ArtifactPtr = std::shared_ptr<const ArtifactInfo>;

// Lower case, with each run of "-", "_" and "." as one "-" (PEP 503).
std::string NormalizeName(std::string_view name);

// Negative, zero or positive, in the ecosystem's order. Text that is no version sorts first.
int CompareVersions(Ecosystem ecosystem, std::string_view a, std::string_view b);

// By ecosystem, name, version and build.
bool BuildBefore(const ArtifactInfo& a, const ArtifactInfo& b);

// conda does not set these apart, so none of its versions is one.
bool IsPreRelease(Ecosystem ecosystem, std::string_view version);

// Without its local part: "2.1.0" for "2.1.0+cpu".
inline std::string_view PublicVersion(std::string_view version) {
  return version.substr(0, version.find('+'));
}

// Whether the artifact can be installed for CPython `major`.`minor`.
bool SupportsPython(const ArtifactInfo& artifact, uint64_t major, uint64_t minor);

// Nothing if it installs for several, or for none.
std::optional<PythonVersion> OnlyPythonOf(const ArtifactInfo& artifact);

}  // namespace symdb
