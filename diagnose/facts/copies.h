// Other copies of a loaded library, which have what the loaded one lacks.
#pragma once

#include <functional>
#include <span>

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"
#include "judge/environment/importer.h"

namespace symdb {

// Whether a file has what is missing. The file may be null.
using Supplies = std::function<bool(const ObjectFile*)>;

// Each looks through `suspects`, and gives the first for which it finds a copy, or null. It then
// adds the facts about both copies.

// A copy that the loader's own search reaches later, or would have reached.
const Loaded* FindLosingCopy(const Inspection& inspection, const Attempt& attempt,
                             const LoadFailure& failure, std::span<const Loaded* const> suspects,
                             const Supplies& supplies, Facts& facts);

// A copy in the environment where the loader does not look, while it takes one from outside.
const Loaded* FindUnsearchedCopy(const Inspection& inspection,
                                 std::span<const Loaded* const> suspects, const Supplies& supplies,
                                 Facts& facts);

// If the copy of a compiler's runtime is the system's: the package that updates it.
void AddSourcesOfRuntime(const Inspection& inspection, const Loaded& runtime, Facts& facts);

}  // namespace symdb
