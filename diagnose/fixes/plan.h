// A plan is a list of builds to install together: the one in question, and its companions.
#pragma once

#include <span>

#include "diagnose/facts/inspection.h"
#include "diagnose/fixes/staging.h"

namespace symdb {

// A declared requirement that a plan would break.
struct Conflict {
  BrokenRequirement broken;
  PackageRef other;  // The package on the unchanged side of it, without a version.
};

std::vector<Conflict> ConflictsOf(const Inspection& inspection, std::span<const Build> plan);

// Adds the builds of other packages that settle the plan's conflicts, as far as they are indexed.
Status AddCompanions(const Inspection& inspection, std::vector<Build>& plan);

}  // namespace symdb
