// Tries a change in the model.
//
// A trial lays the change over the environment's files, and imports every module again. It passes
// if the finding's own failures are gone and no new one has come. Other findings may stay, but if
// one of them still stops every module that this one did, the change is no cure by itself.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/results/finding.h"
#include "diagnose/facts/inspection.h"
#include "judge/environment/importer.h"
#include "judge/environment/staging.h"
#include "judge/loader/graph.h"

namespace symdb {

// What fails in an environment as it is.
struct KnownProblems {
  std::set<std::string> keys;      // One for each missing thing; it survives a change of version.
  std::vector<std::string> files;  // That were loaded on request, besides the modules.
  std::vector<std::string> unlinked;  // Libraries that no module links, and that load.

  void Add(const LoadFailure& failure);
};

struct TrialResult {
  enum class Kind : uint8_t {
    kLoads,
    kLeavesAnother,  // The finding is cured, and what it broke still fails as it did for another.
    kBreaksAnother,  // Something fails that did not before, or that the finding had hidden.
    kPersists,
  };
  Kind kind = Kind::kLoads;
  RejectedBuild problem;        // Unless it loads.
  std::string failing_package;  // Of the problem's file. Empty if it has none.

  bool cures() const { return kind <= Kind::kLeavesAnother; }
};

class Trial {
 public:
  // `failures` are those that the finding explains. All arguments must outlive it.
  Trial(const Inspection& inspection, const KnownProblems& known, const Finding& finding,
        std::span<const LoadFailure* const> failures);

  StatusOr<TrialResult> Try(std::span<const Build> plan) const;

  // For an EditVariable or an AddNeed. Gives the fix if it works.
  std::optional<Fix> Try(const Remedy& adjustment) const;

 private:
  // Adds the affected files that are no longer among the roots. Gives one that should be, if any.
  std::optional<std::string> AddAffected(Tree& tree, const Environment& environment,
                                         std::vector<std::string>& roots) const;
  TrialResult Judge(const Importer& importer, std::span<const LoadFailure> failures) const;
  TrialResult LoadAll(Tree& tree, Environment& environment) const;

  const Inspection& inspection_;
  const KnownProblems& known_;
  const Finding& finding_;
  const bool files_must_change_;  // Nothing fails to load: Python passes them over.
  std::set<std::string> tolerated_;
  std::set<std::string> own_;                           // The keys of the finding's failures.
  mutable std::map<std::string, SourceFacts> sources_;  // The Python code that trials have read.
  mutable Status status_;                               // Of the reads of the staged files.
  mutable StagedFiles staged_;  // A build is tried by itself, and then with its companions.
};

}  // namespace symdb
