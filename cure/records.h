// What a wheel's own records say about its files, and about who made it.
#pragma once

#include "judge/environment/environment.h"

namespace symdb::cure {

// The first that is gone or has another size, as RECORD names it. Empty if there is none.
std::string DamagedFileOf(const InstalledPackage& package);

// A wheel does not record its index. So a private `cowsay` that came by a flag would be replaced by
// the public one, which is a stranger's. Two releases of one project share a summary, an author or
// an address.
bool IsAnotherProject(const InstalledPackage& installed, const InstalledPackage& candidate);

}  // namespace symdb::cure
