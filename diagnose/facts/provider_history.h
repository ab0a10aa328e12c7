// What the index says about the builds of a loaded library.
#pragma once

#include <span>

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"
#include "judge/loader/graph.h"

namespace symdb {

// The first of `suspects` of which other builds have what is missing, or null. Adds the facts about
// those builds, and about who else exports it.
StatusOr<const Loaded*> FindProviderHistory(const Inspection& inspection,
                                            std::span<const Loaded* const> suspects, Facts& facts);

}  // namespace symdb
