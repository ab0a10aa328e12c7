// The facts about a failure that the loader model found in an environment.
#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"
#include "judge/environment/importer.h"

namespace symdb {

// If several symbols are missing, `examined` says which one the facts are about. All arguments must
// outlive the facts.
StatusOr<Facts> FactsOfFailure(const Inspection& inspection, const Attempt& attempt,
                               const LoadFailure& failure, size_t examined);

// For a module whose file name shows that it is for another interpreter.
Facts FactsOfForeignModule(const Inspection& inspection, const std::string& path);

Facts FactsOfGoneFile(const Inspection& inspection, const GoneFile& gone);
Facts FactsOfMissingInterpreter(const Inspection& inspection);

}  // namespace symdb
