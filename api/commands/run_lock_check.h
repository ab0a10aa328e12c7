// The command check, of one lock file or list.
#pragma once

#include "api/call.h"
#include "core/results/diagnosis.h"
#include "installers/locks/package_list.h"

namespace symdb {

StatusOr<Diagnosis> CheckList(Call& call, const PackageList& read, const std::string& path);

}  // namespace symdb
