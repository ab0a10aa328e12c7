#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"
#include "judge/environment/importer.h"

namespace symdb {

// For facts that have their consumer, and a failure of one symbol or one version.
Status AddMissingDefinitionFacts(const Inspection& inspection, const Attempt& attempt,
                                 const LoadFailure& failure, Facts& facts);

}  // namespace symdb
