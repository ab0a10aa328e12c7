// Applies the table of rules. doctor, explain and check name causes only here.
#pragma once

#include <span>
#include <vector>

#include "core/results/finding.h"
#include "diagnose/causes/rule.h"

namespace symdb {

// A finding whose fixes are still to be made.
struct Diagnosed {
  Finding finding;
  Conclusion conclusion;
};

// The causes of one failure, each once and the strongest first. `readings` are its facts, under
// each guess at its provider. A cause that is certain comes alone. Only the first can be called
// likely.
std::vector<Diagnosed> RankCauses(std::span<const Facts> readings);

// The first of those. There is always one, if only `unknown`.
Diagnosed FindCause(const Facts& facts);

}  // namespace symdb
