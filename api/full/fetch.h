// The option "fetch": a diagnosis says which packages it wants, and runs again once they are
// indexed.
#pragma once

#include <functional>

#include "api/call.h"
#include "core/results/diagnosis.h"
#include "query/index.h"

namespace symdb {

// What an index that cannot be read means. A gate must not pass for want of it.
enum class IndexUse : uint8_t { kHelpful, kNeeded };

using Diagnose = std::function<StatusOr<Diagnosis>(Index&)>;

// Runs it on the call's index, or on the empty one if there is none. With "fetch", then syncs the
// wanted packages and runs it again: the nearest versions first, and further ones only while it
// still wants some. `rounds` has the number of versions of each package for each time.
StatusOr<Diagnosis> DiagnoseAndFetch(Call& call, const Diagnose& diagnose,
                                     std::initializer_list<uint64_t> rounds, IndexUse use);

}  // namespace symdb
