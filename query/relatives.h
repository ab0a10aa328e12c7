// The indexed names that a name may have turned into, or come from.
#pragma once

#include "query/catalog.h"
#include "query/subject.h"

namespace symdb {

// Nearest first, without their occurrences: each may be on either side, and outside any filter.
// `unknown` says that the subject occurs nowhere, so that it may also be a damaged copy of a name.
StatusOr<std::vector<Relative>> FindRelatives(Catalog& catalog, const Subject& subject,
                                              bool unknown);

// Of a raw name that a binary has.
StatusOr<std::vector<Relative>> FindRelatives(Catalog& catalog, const std::string& name);

}  // namespace symdb
