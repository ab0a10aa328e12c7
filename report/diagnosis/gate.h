// What the formats of `check` for a pull request share.
#pragma once

#include "core/results/diagnosis.h"

namespace symdb {

// The headline, the evidence and the fixes, one a line, and printable.
std::string WholeMessage(const Finding& finding);

// The notes, and what was not checked.
std::vector<std::string> Remarks(const Diagnosis& diagnosis);

// In the lock file. Each is 0 if it is not known.
uint64_t LineOfPackage(const Diagnosis& diagnosis, std::string_view name);
uint64_t LineOfFinding(const Diagnosis& diagnosis, const Finding& finding);

}  // namespace symdb
