// What is said of an index's age.
#pragma once

#include <string>

#include "core/records/index_origin.h"
#include "core/results/queries.h"

namespace symdb {

// "2026-01-31, 3 days old".
std::string DateAndAge(const IndexOrigin& origin);
// "2026-12-26", of seconds since 1970. Empty for 0.
std::string DayOf(uint64_t seconds);

// For a miss. Empty for an index in a folder, whose user knows what is in it.
std::string OriginLines(const Searched& searched);
std::string IndexName(const IndexOrigin& origin);

}  // namespace symdb
