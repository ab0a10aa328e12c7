// Whether the packages of a lock file will import, before any is installed: doctor, on an
// environment that is built from the index.
#pragma once

#include "core/results/diagnosis.h"
#include "diagnose/doctor.h"
#include "diagnose/lock/locked_builds.h"
#include "diagnose/lock/target.h"
#include "judge/environment/solver.h"

namespace symdb {

// `builds` and `target` are the lock's.
StatusOr<Diagnosis> CheckLock(const Lock& lock, std::span<const LockedBuild> builds,
                              const Environment& target, LocalSystem& local, Index& index,
                              Solver& solver, const DoctorOptions& options = {});

}  // namespace symdb
