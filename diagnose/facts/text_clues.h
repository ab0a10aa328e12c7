// What a pasted text's clues say, once they are read with the facts about packages.
#pragma once

#include "core/results/reported_error.h"
#include "diagnose/facts/facts.h"
#include "diagnose/text/clues.h"

namespace symdb {

// The text's word on a project, under any of its names. Null if it has none.
const Clues::Package* FindListed(const Clues& clues, std::string_view project);

// Under the name and version that the text gives it, if it does.
PackageRef AsListed(const Clues& clues, const PackageRef& package);

// The architecture that the text names, or else the usual one on its system.
Arch LikelyArch(const ReportedError& error, const Clues& clues);

// What the text says of the error's consumer and system. The error must outlive the facts.
Facts FactsOfConsumer(const ReportedError& error, const Clues& clues);

// Says so in the facts, if the builds that they go by may be for another architecture.
void NotePlatform(Arch used, Facts& facts);

}  // namespace symdb
