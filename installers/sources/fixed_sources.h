// A package is tied to a source if the project, its lock or its own record says that it comes from
// there. It is then looked for nowhere else: another index may have a stranger's package of that
// name.
#pragma once

#include "installers/sources/owner.h"

namespace symdb {

// The owner's settings, with the sources that its list adds, and with each tie in `by_package`. A
// package that comes from no index has an empty list there.
WheelSettings SettingsWithFixedSources(const Owner& owner);

bool IsSameWheelSource(const WheelSource& source, std::string_view label);

}  // namespace symdb
