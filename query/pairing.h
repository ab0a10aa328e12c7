#pragma once

#include "core/results/queries.h"

namespace symdb {

// Takes each removed export that has a relative among the added ones out of both lists, and gives
// the pairs, by name. The nearest are paired first.
std::vector<ExportChange> PairRelatives(std::vector<ExportChange>& removed,
                                        std::vector<ExportChange>& added);

}  // namespace symdb
