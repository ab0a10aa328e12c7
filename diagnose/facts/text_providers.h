// The indexed libraries that may be the provider of a symbol in a pasted error.
#pragma once

#include <string>
#include <vector>

#include "core/results/reported_error.h"
#include "diagnose/facts/facts.h"
#include "diagnose/facts/text_closeness.h"
#include "diagnose/text/clues.h"
#include "query/index.h"

namespace symdb {

// One package that exports the symbol in some version, on one platform.
struct PossibleProvider {
  const Availability* availability = nullptr;
  std::vector<ArtifactPtr> builds;  // That have it, oldest first.
  std::string library;              // As the loader asks for it.
  const Clues::Package* listed = nullptr;

  BuildHistory History() const;
  Fact<Age> AgeOfListed(const Clues& clues) const;
};

// At most three of those with the least distance, the likeliest first. They point into `exports`
// and `clues`.
StatusOr<std::vector<PossibleProvider>> FindPossibleProviders(const ReportedError& error,
                                                              const Clues& clues, Index& index,
                                                              const Occurrences& exports,
                                                              Closeness& closeness);

}  // namespace symdb
