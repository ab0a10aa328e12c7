// The command check of one lock file or list, and what pick shares with it.
#pragma once

#include "api/call.h"
#include "core/results/diagnosis.h"
#include "diagnose/lock/locked_builds.h"
#include "fetch/sources.h"
#include "installers/locks/package_list.h"

namespace symdb {

// Reads the root or the image, if one is named.
StatusOr<LockOptions> LockOptionsOf(const Call& call);

// It refers to `sources`.
MatchSources MatchOf(Sources& sources);

// Adds to `list` what it takes to index the build.
void AskForBuild(const Call& call, const LockedBuild& locked, PackageList& list);

StatusOr<Diagnosis> CheckList(Call& call, const PackageList& read, const std::string& path,
                              LockOptions options);

}  // namespace symdb
