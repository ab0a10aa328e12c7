// One thing that an installer is asked to do.
#pragma once

#include "core/results/cure.h"
#include "judge/environment/environment.h"

namespace symdb::cure {

struct Action {
  enum class Kind : uint8_t { kInstall, kReinstall, kRemove };
  Kind kind = Kind::kInstall;
  // Of one ecosystem. Those without a version have a range in `requirements`.
  std::vector<PinnedBuild> builds;
  std::vector<std::string> requirements;
  bool is_sync = false;                // The builds are those of the project's lock.
  std::string damaged_file;            // For which the package is installed again.
  std::vector<PackageChange> changes;  // Once it was done.

  Ecosystem ecosystem() const { return builds[0].info.ecosystem; }
  bool Names(std::string_view package) const;
  std::vector<std::string> Asked() const;
};
using Proposal = std::vector<Action>;

// `versions` is a range such as "<2", or empty for any.
Action InstallingWithin(Ecosystem ecosystem, const std::string& package,
                        std::string_view versions = "");
Action Meeting(std::span<const Requirement> requirements);
Action Reinstalling(const ArtifactInfo& installed);
Action Removing(const ArtifactInfo& installed);

// Each that it installed, exactly.
std::vector<PinnedBuild> BuildsTakenBy(const Action& done);
// By version and, for conda, by build.
std::vector<PackageChange> ChangesBetween(const Environment& before, const Environment& after);
// For what pip has done in a conda environment. Its wheel takes the place of conda's package, and
// looks like conda's own if it has that version.
std::vector<PackageChange> AsChangesOfWheels(std::vector<PackageChange> changes);
// Of all the actions together.
std::vector<PackageChange> ChangesOf(const Proposal& done);

}  // namespace symdb::cure
