#include "core/records/loading_calls.h"

#include "core/base/text.h"

namespace symdb {
namespace {

// Whether `words` occur in a line that is not commented out.
bool HasInCode(std::string_view source, std::string_view words) {
  for (size_t at = source.find(words); at != std::string_view::npos;
       at = source.find(words, at + 1)) {
    const size_t line = source.rfind('\n', at) + 1;
    if (source[source.find_first_not_of(" \t", line)] != '#') return true;
    at = source.find('\n', at);
    if (at == std::string_view::npos) break;
  }
  return false;
}

}  // namespace

void LoadingCalls::Read(std::string_view source) {
  for (const std::string_view call : {"CDLL(", "LoadLibrary(", "load_library(", "load_op_library(",
                                      "dlopen(", "WinDLL(", "add_dll_directory("}) {
    opens_libraries = opens_libraries || HasInCode(source, call);
  }
  opens_globally = opens_globally || HasInCode(source, "RTLD_GLOBAL");
  for (const std::string_view call : {"spec_from_file_location(", "ExtensionFileLoader("})
    imports_by_path = imports_by_path || HasInCode(source, call);
}

}  // namespace symdb
