// Which environment the user means.
#pragma once

#include <string>

#include "core/base/status.h"
#include "judge/loader/host.h"

namespace symdb {

// A prefix or an interpreter. `name` is as for ReadEnvironment.
StatusOr<std::string> Locate(Tree& tree, const std::string& name, const Variables& variables);

}  // namespace symdb
