// Runs the user's command with the loader's trace on. This is the only place where symdb runs
// anything.
//
// The command keeps symdb's standard input and output. Its standard error passes through symdb,
// which keeps the end of it; if that is a terminal, the command gets a terminal too.
#pragma once

#include <span>
#include <string>

#include "diagnose/run.h"

namespace symdb {

// With `quiet_output`, the command's standard output goes to standard error. A signal that is sent
// to symdb is passed on, and if the command dies of it, so does symdb.
StatusOr<Observation> Observe(std::span<const std::string> command, const Variables& variables,
                              bool quiet_output);

}  // namespace symdb
