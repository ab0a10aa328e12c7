// A declared dependency: PEP 508 for wheels, a MatchSpec for conda.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/packaging/artifact_info.h"
#include "core/packaging/marker.h"

namespace symdb {

struct Requirement {
  Ecosystem ecosystem = Ecosystem::kWheel;
  std::string text;  // As declared.
  std::string name;  // Normalised for a wheel.
  std::vector<std::string> extras;
  std::string versions;      // Empty for any.
  std::string build;         // conda's pattern. Empty for any.
  std::string build_number;  // conda's, such as ">=3".
  std::string channel;       // conda's, as in "bioconda::samtools". Empty for any.
  std::string subdir;        // conda's. Empty for any.
  std::string marker;        // PEP 508's; see marker.h.
  std::string condition;     // conda's `when`; see conda_condition.h.
  bool by_url = false;

  // Empty if it cannot be read.
  static std::optional<Requirement> Parse(Ecosystem ecosystem, std::string_view text);

  // Whether it asks for just this release, as pytorch does of libtorch.
  bool IsPinnedTo(std::string_view version) const;

  // Whether it names a pre-release, which makes pip take those too.
  bool NamesPreRelease() const;

  std::string WithoutMarker() const;  // As it was written.
  // Whether its marker or its condition holds there. Nothing if that hangs on what the target does
  // not say.
  std::optional<bool> HoldsFor(const MarkerTarget& target) const;
  bool IsConditional() const { return !marker.empty() || !condition.empty(); }
  bool IsOfExtra() const { return Contains(marker, "extra"); }

  // Regardless of the name, the channel and the marker.
  bool Allows(const ArtifactInfo& artifact) const;
};

// Those that can be read.
std::vector<Requirement> ParseRequirements(Ecosystem ecosystem,
                                           const std::vector<std::string>& texts);

}  // namespace symdb
