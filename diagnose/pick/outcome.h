// From the end of a search to its result.
#pragma once

#include "diagnose/pick/branch.h"
#include "diagnose/pick/screening.h"

namespace symdb::pick {

// `diagnosis` is that of the proposal.
StatusOr<PickResult> SuccessOf(const Branch& branch, const Proposal& proposal, Diagnosis diagnosis,
                               const PickQuestion& question, Candidates& candidates,
                               Screening& screening);

// `declared` are the requirements that could not be met at the end of the branch. May be empty.
PickResult FailureOf(const Branch& branch, PickResult::Conflict declared,
                     const PickQuestion& question);

}  // namespace symdb::pick
