// An environment's link facts as one file, for a bug report. It is gzip around lines of
// tab-separated text, so that its owner can read it first. It holds no code and no file's content.
#pragma once

#include <string>

#include "core/base/limits.h"
#include "judge/environment/environment.h"

namespace symdb {

// Saves what `tree` has seen, and every library of the environment. Paths are disguised, and
// secrets are left out.
Status SaveEnvironment(Tree& tree, const Environment& environment, const std::string& path);

bool IsSavedEnvironment(const std::string& path);  // By its first bytes.

// It ends with the first error of `may_go_on`.
Status LoadEnvironment(const std::string& path, Tree& tree, Environment& environment,
                       uint64_t most_bytes = limits::kReportBytes,
                       const std::function<Status()>& may_go_on = OkStatus);

}  // namespace symdb
