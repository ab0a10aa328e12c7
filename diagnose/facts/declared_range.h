// How the provider's version stands towards the range that the consumer's package declares for it.
#pragma once

#include <span>

#include "core/packaging/requirement.h"
#include "diagnose/facts/facts.h"

namespace symdb {

// Sets `range_breach` or `range_floor`, if one holds. `requirements` are the consumer's, and
// `provider` has a package with a version.
void AddDeclaredRange(const PackageRef& consumer, std::span<const Requirement> requirements,
                      const FileRef& provider, Facts& facts);

// "2.3" for "torch>=2.3.0". Empty if it has no such bound.
std::string_view LowestSeries(const Requirement& requirement);

}  // namespace symdb
