// What narrows a question.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/packaging/python_version.h"
#include "core/records/artifact.h"

namespace symdb {

// "torch", "torch==2.1.0", conda's "mkl=2024.0.0=ha957f24_49657", an artifact's file name, or its
// SHA-256.
struct PackageSpec {
  std::string text;  // As given.
  std::optional<Ecosystem> ecosystem;
  std::string name;  // Empty only if `sha256` is set.
  std::string version;
  std::string build;
  std::string file_name;
  std::string sha256;
  std::string range;  // Such as ">=2.1,<2.4".

  static StatusOr<PackageSpec> Parse(std::string_view text);
  static StatusOr<PackageSpec> ParseWithRange(std::string_view text);  // Also takes "torch>=2.1".
};

struct Filter {
  std::vector<PackageSpec> packages;  // Any of them.
  std::optional<Ecosystem> ecosystem;
  std::optional<Os> os;
  std::optional<Arch> arch;
  std::optional<PythonVersion> python;
  std::optional<BinaryKind> kind;

  bool Allows(Platform platform) const {
    return os.value_or(platform.os) == platform.os && arch.value_or(platform.arch) == platform.arch;
  }
  bool Allows(BinaryKind binary_kind) const { return kind.value_or(binary_kind) == binary_kind; }
  bool Allows(const Binary& binary) const { return Allows(binary.platform) && Allows(binary.kind); }
  // By all but `packages` and `kind`.
  bool Allows(const ArtifactInfo& artifact) const;

  // As command-line flags; empty if nothing is filtered.
  std::vector<std::string> Flags() const;
};

// Only the fields that Filter::Allows reads, and whether some binary is unreadable. Most builds of
// a package have the same outline as many others.
ArtifactInfo OutlineOf(const ArtifactInfo& artifact);

struct Page {
  uint64_t limit = 100;  // 0 for all.
  std::string after;     // The `next` of the page before.

  uint64_t capacity() const { return limit == 0 ? UINT64_MAX : limit; }
};

}  // namespace symdb
