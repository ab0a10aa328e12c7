// Which installer puts builds into an environment, and where.
#pragma once

#include <optional>
#include <vector>

#include "judge/environment/environment.h"

namespace symdb {

// What is to be installed. The builds are of one ecosystem, and there is at least one.
struct Request {
  std::vector<PinnedBuild> builds;
  std::vector<std::string> requirements;  // See Installation.
  std::vector<std::string> dependants;
  bool solves = false;
  bool breaks_requirements = false;
  bool is_reinstall = false;
  std::string channel;
};

// By the tool that owns the environment. Empty if that cannot do it, or if the system's package
// manager owns the place.
std::optional<Installation> PlanInstallation(const Environment& environment, Request request);

// The fix for a remedy that the model cannot try.
Fix UntestedFix(const Environment& environment, const Remedy& remedy);

}  // namespace symdb
