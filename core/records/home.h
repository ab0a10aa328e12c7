// Tells the home of a symbol from its copies.
//
// In a whole registry most exporters of a name are copies. auditwheel puts libsqlite3 into a
// thousand wheels, and TensorFlow links it into a library of its own. None of them is what Python's
// _sqlite3 is missing. So a copy counts only for a consumer that links it, and adding packages with
// copies to an index changes no diagnosis.
#pragma once

#include <string_view>

#include "core/packaging/artifact_info.h"

namespace symdb {

// auditwheel or one of its kind has copied it into a wheel.
bool IsVendored(std::string_view path);

// It lies in a Python package, where only that package and those built on it look for it.
bool IsPrivateLibrary(const ArtifactInfo& artifact, std::string_view path);

// Whether the symbol is named after the library: sqlite3_open and libsqlite3, torch::jit and
// libtorch_cpu.
bool IsNamedAfter(std::string_view symbol, std::string_view library);

}  // namespace symdb
