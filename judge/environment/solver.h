// What only the user's own installer and its files can tell the search for a fix. symdb has no
// solver of its own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "judge/environment/environment.h"

namespace symdb {

// This base class stands for having no installer to ask.
class Solver {
 public:
  virtual ~Solver() = default;

  // What the installation would do to the environment. Nothing if that could not be learned.
  virtual std::optional<Resolution> Resolve(const Environment& /*environment*/,
                                            const Installation& /*installation*/) {
    return std::nullopt;
  }

  // One for each. `builds` are the indexed ones of a package.
  virtual std::vector<SourceMatch> Match(const Environment& /*environment*/,
                                         std::span<const ArtifactPtr> builds) {
    return std::vector<SourceMatch>(builds.size());
  }

  virtual LockState LockStateOf(const Environment& /*environment*/) { return {}; }
};

}  // namespace symdb
