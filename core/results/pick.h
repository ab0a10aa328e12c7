// What `pick` answers.
#pragma once

#include "core/results/diagnosis.h"

namespace symdb {

struct PickResult {
  struct Pin {
    PackageRef package;
    std::vector<std::string> extras;
    std::string installed;  // The version that the environment has. May be empty.
    bool is_tied = false;   // Left to itself, a resolver may take a version that does not load.
  };
  // A newer release than the one that was picked.
  struct Rejected {
    PackageRef package;
    Finding finding;
  };
  // Why no set loads.
  struct Conflict {
    std::vector<std::string> packages;  // The two that cannot meet, or one that never loads.
    std::vector<Finding> findings;
    std::string refusal;  // The resolver's own words, if it found no solution at all.
    // Installed packages that stand in the way, in the versions with which a set does load.
    std::vector<PackageRef> would_change;
  };

  std::vector<Pin> pins;
  std::vector<Rejected> rejected;  // By package, and newest first.
  std::optional<Conflict> conflict;
  // Of the picked set. Its findings are those that no choice of versions cures.
  Diagnosis diagnosis;
  std::string resolver;      // The program. Empty if only the index was asked.
  std::vector<Step> steps;   // That record the choice in the project, or install it.
  std::string project_file;  // Where the choice belongs. May be empty.
  Status inconclusive;       // Why the pins are no pass, though nothing was found.
};

}  // namespace symdb
