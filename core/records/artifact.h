#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/packaging/artifact_info.h"
#include "core/packaging/platform.h"
#include "core/records/binary.h"
#include "core/records/loading_calls.h"

namespace symdb {

// Why a file that holds machine code gave no symbols.
enum class SkipReason : uint8_t { kGpuCode, kOtherArch, kOtherFormat, kNotLoadable };
constexpr auto Spellings(SkipReason) {
  return Spelled("gpu-code", "other-architecture", "other-format", "not-loadable");
}

struct Symlink {
  std::string path;
  std::string target;
};

// A member that looks like a binary and could not be read.
struct UnreadableBinary {
  std::string path;
  std::string cause;
};

struct SkipCount {
  SkipReason reason = SkipReason::kGpuCode;
  uint64_t count = 0;
};

struct ArtifactContents {
  std::vector<std::string> dependencies;  // Requires-Dist, or conda's depends.
  std::vector<std::string> constraints;   // conda's constrains.
  std::vector<Binary> binaries;           // By path.
  std::vector<Symlink> symlinks;          // By path.
  std::vector<UnreadableBinary> unreadable;
  std::vector<SkipCount> skipped;
};

struct Artifact {
  ArtifactInfo info;
  ArtifactContents contents;
  std::optional<LoadingCalls> calls;  // Known only if the package's reader was asked for them.
};

// Of the addresses in its requirements.
void HideSecrets(ArtifactContents& contents);

// The interpreter ABIs that it is built for, such as "cp313t" or "abi3". Empty if it suits any.
std::vector<std::string> AbiTagsOf(const ArtifactInfo& info, const ArtifactContents& contents);

}  // namespace symdb
