// What a file's name or needs say of the system that it was built for.
#pragma once

#include "diagnose/facts/facts.h"
#include "judge/environment/environment.h"

namespace symdb {

// For a module that this interpreter passes over for its suffix.
Fact<ForeignBuild> ForeignModule(const FileRef& module, const Environment& environment);

// Unknown if the binary suits the C library.
Fact<ForeignBuild> ForeignLibcBuild(const FileRef& file, const Binary& binary, Libc libc);

}  // namespace symdb
