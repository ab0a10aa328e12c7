// Which packages of a lock its tool installs on one target, when it is given no options.
//
// A lock covers many targets, and may have several versions of one package. Some formats give each
// package a marker. uv.lock and the older locks of Poetry and PDM are graphs instead: the tool
// starts from the project, and follows each need whose marker holds.
#pragma once

#include "core/base/status.h"
#include "installers/locks/lock.h"

namespace symdb {

struct LockTarget {
  Platform platform;
  std::optional<PythonVersion> python;
  // Where it is not known, the series' latest release is taken.
  std::optional<uint64_t> python_micro;
  uint64_t glibc_minor = 0;  // 0 for any.
  bool has_cuda = false;
};

// Whether the tool would install the lock there at all.
bool IsForTarget(const Lock& lock, const LockTarget& target);

// Null if the lock has none that suits.
const LockVariant* VariantFor(const Lock& lock, const LockTarget& target);

// One of each name, in the lock's order, and without the project itself.
StatusOr<std::vector<const LockedPackage*>> SelectPackages(const Lock& lock,
                                                           const LockTarget& target);

// uv's name, in markers, for an extra or a group that conflicts with another. `kind` is "extra",
// "group" or "project".
std::string UvConflictName(std::string_view kind, std::string_view package, std::string_view part);

}  // namespace symdb
