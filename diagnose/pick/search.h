// Finds the newest set of packages that loads.
//
// A resolver goes by what packages declare. Asked for torch and torchcodec 0.10, it takes the
// newest torch, since that torchcodec declares nothing. So its proposal is judged, one side of the
// pair that clashes is ruled out, and the resolver is asked again. The side that is too new goes
// first: here torch, down to 2.10. If that leads nowhere, as when the user has pinned torch, the
// other side goes. Since versions only come down, and each only as far as it must, the first set
// that loads is the newest.
#pragma once

#include "core/results/pick.h"
#include "diagnose/pick/question.h"

namespace symdb {

// It gives no steps. If the question's `want` has taken a build, the result is empty: fetch, and
// ask again.
StatusOr<PickResult> Pick(const PickQuestion& question, Index& index);

}  // namespace symdb
