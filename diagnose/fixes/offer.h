// From a plan to the fix that a user sees: its command, and what to record so that it lasts.
#pragma once

#include "diagnose/fixes/build_search.h"
#include "diagnose/fixes/installation.h"

namespace symdb {

// What an installer is asked for, in its dry run and in the command alike.
StatusOr<Request> RequestOf(const Inspection& inspection, const Plan& plan);

StatusOr<Fix> OfferOf(const SearchContext& context, const Plan& plan, bool as_provider);

}  // namespace symdb
