#include <dlfcn.h>

#include "api/places.h"

std::string symdb::SharedLibraryPath() {
  static constexpr char kInThisLibrary = 0;
  Dl_info library{};
  return dladdr(&kInThisLibrary, &library) != 0 ? library.dli_fname : "";
}
