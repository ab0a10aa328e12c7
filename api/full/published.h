#pragma once

#include <optional>

#include "api/arguments.h"
#include "db/published/signature.h"

namespace symdb {

// From the file that "key" names, if any. Asks for its password, unless a variable has it.
StatusOr<std::optional<db::SecretKey>> SigningKeyOf(const Arguments& arguments);

}  // namespace symdb
