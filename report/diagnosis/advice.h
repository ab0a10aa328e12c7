#pragma once

#include <string>

#include "core/results/finding.h"

namespace symdb {

// Addressed to the package's maintainer in a check, and to its user otherwise.
std::string AdviceSentence(Advice advice, const Finding& finding);

}  // namespace symdb
