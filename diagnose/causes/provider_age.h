// The evidence that a provider is of the wrong age, which two rules share.
#pragma once

#include "diagnose/causes/rule.h"

namespace symdb {

// `side` is Age::kNewer or Age::kOlder.
std::optional<Conclusion> ConcludeWrongAge(const Facts& facts, Age side);

}  // namespace symdb
