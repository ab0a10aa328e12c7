// symdb's own settings file, which api/places.h finds.
#pragma once

#include "api/index_choice.h"

namespace symdb {

// The published index that it names. Without an address if there is none.
StatusOr<IndexChoice> ReadConfiguredIndex();

}  // namespace symdb
