// What installing some requirements would bring, as far as the index shows. symdb has no solver:
// each package is taken in one build that its first requirement allows.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>
#include "core/base/status.h"
#include "core/packaging/requirement.h"
#include "core/records/artifact.h"

namespace symdb {

// An indexed build, with its record.
struct Build {
  ArtifactPtr artifact;
  size_t rank = 0;  // Among its package's builds, from the oldest.
  std::shared_ptr<const ArtifactContents> contents;
  bool other_python = false;  // See other_python.h.
  bool other_source = false;  // The user's own sources may have another file of its version.

  const ArtifactInfo& info() const { return *artifact; }
};

struct UnseenDependency {
  Requirement requirement;  // No build that it allows is indexed.
  size_t root = 0;          // The position of the first requirement that leads to it.
  bool is_direct = false;   // It is that one itself.
};

struct Dependencies {
  std::vector<Build> builds;
  std::vector<UnseenDependency> unseen;
};

// Nothing if no indexed build will do.
using ChooseBuild = std::function<StatusOr<std::optional<Build>>(const Requirement&)>;

// Follows markers and extras. Python itself and the packages of `left_out` are passed over.
StatusOr<Dependencies> FollowRequirements(const std::vector<Requirement>& requirements,
                                          const MarkerTarget& target,
                                          std::set<std::string> left_out,
                                          const ChooseBuild& choose);

}  // namespace symdb
