// The option "fetch": a diagnosis says which packages it wants, and runs again once they are
// indexed.
#pragma once

#include <functional>

#include "api/call.h"
#include "api/reply.h"
#include "core/results/diagnosis.h"
#include "fetch/fetcher.h"
#include "judge/environment/solver.h"
#include "query/index.h"

namespace symdb {

// What an index that cannot be read means. A gate must not pass for want of it.
enum class IndexUse : uint8_t { kHelpful, kNeeded };

using Diagnose = std::function<StatusOr<Diagnosis>(Index&, Solver&)>;

struct FetchOptions {
  IndexUse use = IndexUse::kHelpful;
  PackageList list;  // The lock or the requirements in question.
  // If it is set, it is called once, after the first diagnosis and before the search.
  std::function<Status(Fetcher&, const Diagnosis&)> fill;
};

// Runs it on the call's index, or on the empty one if there is none. With "fetch", then indexes
// what it wants and runs it again, until it wants no more that can be had.
StatusOr<Diagnosis> DiagnoseAndFetch(Call& call, const Diagnose& diagnose,
                                     const FetchOptions& options = {});

// Checks that there is an index to write and that the options are sound, and gives the most bytes
// that may be downloaded.
StatusOr<uint64_t> PrepareToFetch(const Arguments& arguments);

// Indexes some versions of these packages, which `file` is to be compared with if it is not null.
Status FetchForCompat(Call& call, std::span<const PackageSpec> specs, const Artifact* file);

Reply DiagnosisReply(const Call& call, bool positive, Diagnosis result);

}  // namespace symdb
