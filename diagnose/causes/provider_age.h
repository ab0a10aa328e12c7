// The evidence that a provider is of the wrong age, which two rules share.
#pragma once

#include "diagnose/causes/rule.h"

namespace symdb {

// `side` is Standing::kNewer or Standing::kOlder.
std::optional<Conclusion> ConcludeWrongAge(const Facts& facts, Standing side);

}  // namespace symdb
