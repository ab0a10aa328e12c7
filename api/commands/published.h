#pragma once

#include <optional>

#include "api/arguments.h"
#include "api/index_choice.h"
#include "db/published/signature.h"

namespace symdb {

// From the file that "key" names, if any. Asks for its password, unless a variable has it.
StatusOr<std::optional<db::SecretKey>> SigningKeyOf(const Arguments& arguments);

// An index of any kind. Warns of a published one that is stale, or that answers from the cache.
StatusOr<db::Generation> OpenChosenIndex(const IndexChoice& choice, Console& console,
                                         db::Reading reading = db::Reading::kAnyAmount);

}  // namespace symdb
