// The system's libraries that a package of pure Python opens with ctypes or cffi, as pyzbar does
// libzbar. No binary names them, so the package's source is searched for `find_library` and for the
// names of the libraries that distributions are known to have.
#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"

namespace symdb {

// One for each such library that is nowhere.
std::vector<Facts> FactsOfWrappedLibraries(const Inspection& inspection);

// "libzbar.so.0" for "zbar". It makes one up for a library that no distribution is known to have.
std::string LibraryOfShortName(std::string_view name);

}  // namespace symdb
