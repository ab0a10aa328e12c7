// A plan is a list of builds to install together: the one in question, and its companions.
#pragma once

#include <span>

#include "diagnose/facts/inspection.h"
#include "judge/environment/staging.h"

namespace symdb {

// A declared requirement that a plan would break.
struct Conflict {
  BrokenRequirement broken;
  PackageRef other;  // The package on the unchanged side of it, without a version.

  // An installed package requires one of the plan's, and not the other way round.
  bool IsOfDependant() const { return broken.package.name == other.name; }
};

bool IsPlanned(std::span<const Build> plan, std::string_view name);

std::vector<Conflict> ConflictsOf(const Inspection& inspection, std::span<const Build> plan);

// Adds the builds of other packages that settle the plan's conflicts, as far as they are indexed.
Status AddCompanions(const Inspection& inspection, std::vector<Build>& plan);

// Adds the indexed builds of what an installer would change, and gives those that have none.
StatusOr<std::vector<ArtifactInfo>> AddResolved(const Inspection& inspection,
                                                std::span<const ArtifactInfo> changes,
                                                std::vector<Build>& plan);

// Builds of other packages that have what a trial of the plan found missing, the likeliest first.
StatusOr<std::vector<Build>> SuppliersOf(const Inspection& inspection, std::span<const Build> plan,
                                         const RejectedBuild& problem);

// Whether the build has all that a file takes from the installed build of its package, and
// `symbols` besides.
StatusOr<bool> SuppliesAll(const Inspection& inspection, const Build& build,
                           const std::string& file, std::span<const std::string> symbols);

}  // namespace symdb
