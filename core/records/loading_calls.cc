#include "core/records/loading_calls.h"

#include "core/base/text.h"

namespace symdb {

void LoadingCalls::Read(std::string_view source) {
  for (const std::string_view call : {"CDLL(", "LoadLibrary(", "load_library(", "load_op_library(",
                                      "dlopen(", "WinDLL(", "add_dll_directory("}) {
    opens_libraries = opens_libraries || Contains(source, call);
  }
  opens_globally = opens_globally || Contains(source, "RTLD_GLOBAL");
  for (const std::string_view call : {"spec_from_file_location(", "ExtensionFileLoader("})
    imports_by_path = imports_by_path || Contains(source, call);
}

}  // namespace symdb
