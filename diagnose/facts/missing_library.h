// The facts about a library that is nowhere on a search path.
#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"

namespace symdb {

Status AddMissingLibraryFacts(const Inspection& inspection, const std::string& name, Facts& facts);

// Names the packages that hold these libraries, if the data knows any.
void AddSystemPackages(const MissingLibraries& libraries, Facts& facts);

}  // namespace symdb
