// The Python and the system that a lock file is checked for.
#pragma once

#include "installers/locks/selection.h"
#include "judge/environment/deployment.h"
#include "judge/environment/environment.h"
#include "judge/environment/local_system.h"

namespace symdb {

// What is not given is taken from the lock, its project or this machine.
struct LockOptions {
  std::optional<PythonRequest> python;
  std::optional<Os> os;
  std::optional<Arch> arch;
  std::optional<uint64_t> glibc_minor;
  OsRelease macos;
  bool is_foreign = false;                 // Its project and its Python are not on this machine.
  std::shared_ptr<Deployment> deployment;  // It takes the place of this machine.

  // Unless a list says otherwise. Most Macs have Apple's processors, and most PCs do not.
  Platform PlatformOr(Platform own) const {
    Os system = own.os;
    if (glibc_minor) system = Os::kLinux;
    if (macos.is_known()) system = Os::kMacos;
    system = os.value_or(system);
    const Arch usual = system == Os::kMacos ? Arch::kArm : Arch::kX86;
    return {system, arch.value_or(system == own.os ? own.arch : usual)};
  }
  LocalSystem MakeSystem() const {
    return deployment ? LocalSystem(deployment->tree, deployment->host) : LocalSystem();
  }
};

struct CheckedTarget {
  Environment environment;  // With nothing in it yet.
  LockTarget selection;
};

StatusOr<CheckedTarget> TargetOfLock(const Lock& lock, const LockOptions& options,
                                     LocalSystem& local, const Variables& variables);

}  // namespace symdb
