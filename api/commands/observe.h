// Runs the user's command with the loader's trace on, and reads what it prints.
#pragma once

#include <span>
#include <string>

#include "diagnose/run.h"

namespace symdb {

// With `quiet_output`, the command's standard output goes to standard error. A signal that is sent
// to symdb is passed on, and if the command dies of it, so does symdb. The process must have no
// other thread yet.
StatusOr<Observation> Observe(std::span<const std::string> command, const Variables& variables,
                              bool quiet_output);

}  // namespace symdb
