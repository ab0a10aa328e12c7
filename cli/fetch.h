#pragma once

#include "cli/command.h"
#include "core/diagnosis.h"

namespace symdb::cli {

// Syncs so many versions of each package that a diagnosis wants. Returns whether any are listed.
StatusOr<bool> FetchWanted(const Invocation& invocation, const Diagnosis& diagnosis,
                           uint64_t versions);

}  // namespace symdb::cli
