// From a plan to the fix that a user sees: its command, and what to record so that it lasts.
#pragma once

#include "diagnose/fixes/build_search.h"

namespace symdb {

StatusOr<Fix> OfferOf(const SearchContext& context, const Plan& plan, bool as_provider);

}  // namespace symdb
