// Which version of a package to fetch next, in search of the nearest one that cures a finding.
//
// torchtext 0.18 requires torch>=2.3.0, and fails with torch 2.7.1. Its bound points to the series
// 2.3, so 2.3.1 comes first. That cures, and the versions between the two are then bisected.
// Without such a hint the search takes ever longer steps from the installed version, until one gets
// past the failure. A symbol may come and go within one step, so at last the widest gaps are
// halved.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/results/diagnosis.h"

namespace symdb {

// `versions` are those on offer, oldest first. `fetched` have been asked for before. Nothing if the
// search is over.
std::optional<std::string> NextVersion(const WantedPackage& wanted,
                                       std::span<const std::string> versions,
                                       const std::set<std::string>& fetched);

}  // namespace symdb
