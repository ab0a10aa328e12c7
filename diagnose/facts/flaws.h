// What an environment's files show to be wrong, though every binary may load.
#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"

namespace symdb {

// A Python that does not start, or that no longer sees its packages. Nothing else matters then.
std::optional<Facts> FactsOfBrokenPython(const Inspection& inspection, bool has_program);

// Unreadable folders, links that lead nowhere, two owners of a module, and absent requirements.
std::vector<Facts> FactsOfFlaws(const Inspection& inspection);

// Whether one of those hides the file, so that nothing else can be said of it.
bool IsOutOfSight(const Inspection& inspection, const std::string& path);

}  // namespace symdb
