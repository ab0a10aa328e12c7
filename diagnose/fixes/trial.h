// Tries a change in the model.
//
// A trial lays the change over the environment's files, and imports every module again. It passes
// if the finding's own failures are gone and no new one has come. Other findings may stay.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/results/finding.h"
#include "diagnose/facts/inspection.h"
#include "diagnose/fixes/staging.h"
#include "diagnose/loader/graph.h"

namespace symdb {

// What fails in an environment as it is.
struct KnownProblems {
  std::set<std::string> keys;      // One for each missing thing; it survives a change of version.
  std::vector<std::string> files;  // That were loaded on request, besides the modules.

  void Add(const LoadFailure& failure);
};

class Trial {
 public:
  // `failures` are those that the finding explains. All arguments must outlive it.
  Trial(const Inspection& inspection, const KnownProblems& known, const Finding& finding,
        std::span<const LoadFailure* const> failures);

  // Gives what would still fail, or nothing.
  StatusOr<std::optional<RejectedBuild>> Try(std::span<const Build> plan) const;

  // For an EditVariable or an AddNeed. Gives the fix if it works.
  std::optional<Fix> Try(const Remedy& adjustment) const;

 private:
  std::optional<RejectedBuild> FirstProblem(Tree& tree, Environment& environment) const;

  const Inspection& inspection_;
  const KnownProblems& known_;
  const Finding& finding_;
  const bool files_must_change_;  // Nothing fails to load: Python passes them over.
  std::set<std::string> tolerated_;
};

}  // namespace symdb
