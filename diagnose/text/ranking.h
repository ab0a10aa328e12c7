// Ranks the causes of a pasted error when its environment is not at hand. Nothing here is proved.
#pragma once

#include <vector>

#include "core/diagnosis.h"
#include "core/status.h"
#include "diagnose/text/clues.h"
#include "query/catalog.h"

namespace symdb {

// The likeliest first; never empty. `catalog` may be null. Adds to `wanted`.
StatusOr<std::vector<Finding>> RankCauses(const ReportedError& error, const Clues& clues,
                                          Catalog* catalog, std::vector<WantedPackage>& wanted);

// The package that a path lies in, by its folder in site-packages. Empty if there is none.
std::string PackageOfPath(std::string_view path);

}  // namespace symdb
