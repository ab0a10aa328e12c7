// The names that libraries are found by.
#pragma once

#include <string>
#include <string_view>

namespace symdb {

bool NamedLikeSharedLibrary(std::string_view path);

// As loaders compare it: a DLL's in lower case.
std::string FoldLibraryName(std::string_view name);

// Without the hashes that auditwheel adds: "libgfortran-040039e1.so.5.0.0" to
// "libgfortran.so.5.0.0".
std::string WithoutVendorHash(std::string_view name);

// What all releases of a library share: "libtiff-91af027d.so.6.0.2" to "libtiff". The name of a
// version node stays as it is.
std::string LibraryKey(std::string_view name);

// The part of a library's file name that its builds share: "libopenblas64_p-r0-0cf96a72.3.23.so"
// and "_ufuncs.cpython-311-x86_64-linux-gnu.so" give "libopenblas64_p" and "_ufuncs".
std::string_view LibraryStem(std::string_view path);

}  // namespace symdb
