// An installer's dry run, as the search for a fix sees it. symdb has no solver of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/environment/environment.h"

namespace symdb {

struct Resolution {
  bool resolves = false;
  std::vector<ArtifactInfo> changes;  // What it would install: names, versions and conda's builds.
};

// This base class stands for having no installer to ask.
class Solver {
 public:
  virtual ~Solver() = default;

  // What installing these would do to the environment. Nothing if that could not be learned.
  virtual std::optional<Resolution> Resolve(const Environment& /*environment*/,
                                            Ecosystem /*ecosystem*/,
                                            const std::vector<std::string>& /*requirements*/) {
    return std::nullopt;
  }
};

}  // namespace symdb
