// How an environment stands to its project's lock.
//
// Nothing records that a user ran `uv sync --extra gpu` and not `--extra cpu`. So of the parts that
// conflict, the one is taken whose packages are most like the installed ones.
#pragma once

#include <span>

#include "installers/locks/selection.h"

namespace symdb {

LockState StateOfLock(Lock lock, const LockTarget& target, std::span<const ArtifactInfo> installed);

}  // namespace symdb
