// Looks through one package's indexed builds for those that cure a finding.
//
// torchtext 0.18 fails with torch 2.4, and torch 2.3.1 has what it misses. But that torch requires
// another cuDNN, and the installed torchvision requires the torch that is there. So a build is only
// the lead of a plan, and the plan can end in three ways:
//
//   whole     its companions are indexed, every requirement holds, and all loads in the model;
//   open      the lead has what is missing, and the rest is left to the installer;
//   forced    it loads in the model, and goes against a declared requirement.
//
// The builds are tried from the nearest outwards, up to the first whole plan.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "diagnose/causes/table.h"
#include "diagnose/fixes/plan.h"
#include "diagnose/fixes/trial.h"

namespace symdb {

struct Plan {
  enum class Kind : uint8_t { kWhole, kOpen, kForced };
  Kind kind = Kind::kWhole;
  std::vector<Build> builds;
  std::vector<Conflict> conflicts;
  TrialResult result;
  std::optional<bool> resolves;
  std::optional<bool> is_made_for_each_other;  // The consumer and the provider, afterwards.
  std::vector<ArtifactInfo> unindexed;         // What the installer would bring besides.
};

struct SearchOutcome {
  std::vector<Plan> plans;  // At most one of each kind.
  std::vector<RejectedBuild> rejected;
  std::vector<Probe> probes;
};

// The arguments of a search, which outlive it.
struct SearchContext {
  const Inspection& inspection;
  const Trial& trial;
  const Diagnosed& diagnosed;
};

// No plan changes a package of `kept`.
StatusOr<SearchOutcome> SearchBuilds(const SearchContext& context, const PackageRef& package,
                                     bool as_provider, const std::set<std::string>& kept);

}  // namespace symdb
