#include "core/os/ancestors.h"

namespace symdb {

// Windows has no documented way to read another process's variables.
std::vector<Ancestor> Ancestors(size_t /*most*/) { return {}; }

}  // namespace symdb
