// Which builds an installer takes for a Python on some system, and which of them it prefers.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/packaging/artifact_info.h"
#include "core/packaging/os_release.h"
#include "core/packaging/python_version.h"

namespace symdb {

struct InstallTarget {
  Os os = Os::kLinux;
  Arch arch = Arch::kX86;
  std::optional<PythonVersion> python;
  bool free_threaded = false;
  bool musl = false;
  uint64_t glibc_minor = 0;  // 0 for any.
  OsRelease macos;           // Likewise.

  // The tag by which an installer takes the wheel. Empty if none suits.
  std::string BestTag(const ArtifactInfo& wheel) const;
  // Of two wheels of one version, whether an installer takes the first.
  bool Prefers(const ArtifactInfo& wheel, const ArtifactInfo& other) const;
  // `dependencies` tell which Python and glibc a conda package is for.
  bool Takes(const ArtifactInfo& build, const std::vector<std::string>& dependencies) const;
};

// The minor number of the glibc that a wheel's tag asks for. 0 if it names none.
uint64_t GlibcOfTag(std::string_view tag);

// Likewise the macOS.
OsRelease MacosOfTag(std::string_view tag);

// The oldest glibc that any of its tags allows.
uint64_t TagGlibc(const ArtifactInfo& wheel);

// By its name, it has no code for any one platform.
bool IsPure(const ArtifactInfo& build);

}  // namespace symdb
