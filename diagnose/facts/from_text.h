// The facts about a pasted error whose environment is not there to read.
#pragma once

#include <optional>
#include <vector>

#include "core/results/diagnosis.h"
#include "diagnose/facts/facts.h"
#include "diagnose/text/clues.h"
#include "query/index.h"

namespace symdb {

struct TextFacts {
  // One for each library that may be the provider, the likeliest first. Never empty.
  std::vector<Facts> readings;
  std::optional<WantedPackage> wanted;
};

// The error must outlive the facts.
StatusOr<TextFacts> FactsOfError(const ReportedError& error, const Clues& clues, Index& index);

}  // namespace symdb
