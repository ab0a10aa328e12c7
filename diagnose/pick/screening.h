// Judges a proposal: first pair by pair, and then as a whole in the loader model.
#pragma once

#include "core/results/diagnosis.h"
#include "diagnose/pick/proposal.h"

namespace symdb::pick {

// For a finding of the model's.
Clash ClashOfFinding(const Finding& finding, const Proposal& proposal);

class Screening {
 public:
  // All must outlive it.
  Screening(const PickQuestion& question, Candidates& candidates, Index& index)
      : question_(question),
        candidates_(candidates),
        index_(index),
        pairs_(question.target.environment, index) {}

  // Between two members, of which at least one may change.
  StatusOr<std::optional<Clash>> FirstClash(const Proposal& proposal);
  // In either direction.
  StatusOr<std::optional<Clash>> ClashBetween(const Build& a, const Build& b);
  // A requirement of the first that rules the second out.
  std::optional<Clash> RequirementAgainst(const Build& consumer,
                                          const ArtifactInfo& provider) const;

  // The findings that an installed environment has as it is are left out.
  StatusOr<Diagnosis> Load(const Proposal& proposal);

 private:
  bool IsWorthJudging(const Build& consumer, const Build& provider) const;
  StatusOr<std::optional<Clash>> Judge(const Build& consumer, const Build& provider);
  StatusOr<Diagnosis> LoadBuilds(const Lock& lock, std::span<const LockedBuild> builds);

  const PickQuestion& question_;
  Candidates& candidates_;
  Index& index_;
  PairJudge pairs_;
  std::optional<Diagnosis> as_it_is_;
};

}  // namespace symdb::pick
