#pragma once

#include <functional>
#include "core/results/queries.h"

namespace symdb {

// Takes each removed export that has a relative among the added ones out of both lists, and gives
// the pairs, by name. The nearest are paired first.
// Only the first `shown` are sure to have their comparison. It ends with the first error of
// `may_go_on`.
StatusOr<std::vector<ExportChange>> PairRelatives(std::vector<ExportChange>& removed,
                                                  std::vector<ExportChange>& added, uint64_t shown,
                                                  const std::function<Status()>& may_go_on);

}  // namespace symdb
