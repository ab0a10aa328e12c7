// What is worth trying against one failure, and in which order.
#pragma once

#include "cure/action.h"
#include "cure/suspects.h"
#include "cure/version_steps.h"

namespace symdb::cure {

struct Idea {
  // The lowest is tried first. Each step through a package's versions adds one.
  int rank = 0;
  Proposal proposal;  // Empty if it is a search through the versions of `package`.
  PackageRef package;
  std::optional<VersionSteps> steps;
  std::vector<std::string> ruled_out;  // The versions that the model knows not to link.
};

// `real` has the project. `environment` is the one in which the test failed.
std::vector<Idea> IdeasFor(const Environment& real, const Environment& environment,
                           const TestRun& run, const Diagnosis& diagnosis);

}  // namespace symdb::cure
