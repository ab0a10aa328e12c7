// Tries a package against every indexed build that one of its requirements allows.
#pragma once

#include <span>

#include "diagnose/check/review.h"

namespace symdb {

// `others` may narrow the same package further. Adds the range to the result, and a finding for
// each side of the working versions on which allowed builds fail.
Status CheckRequirement(Review& review, const Requirement& declared,
                        std::span<const Requirement> others);

// A module that is built for NumPy 1.x refuses every NumPy 2, whether or not one is indexed.
void CheckNumpyBound(Review& review);

}  // namespace symdb
