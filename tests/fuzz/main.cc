// Runs the target that $SYMDB_FUZZ_TARGET names: under libFuzzer, or else once on each given file.
#include <algorithm>
#include <cstdlib>

#include "core/os/file.h"
#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const symdb::FuzzTarget kTarget = [] {
    const char* name = std::getenv("SYMDB_FUZZ_TARGET");
    const auto found =
        std::ranges::find(symdb::FuzzTargets(), std::string_view(name != nullptr ? name : ""),
                          &symdb::FuzzTarget::name);
    if (found == symdb::FuzzTargets().end()) std::abort();
    return *found;
  }();
  kTarget.run({bytes, size});
  return 0;
}

#ifndef SYMDB_LIBFUZZER
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const absl::StatusOr<std::string> bytes = symdb::ReadFile(argv[i], UINT64_MAX);
    if (!bytes.ok()) return 1;
    LLVMFuzzerTestOneInput(bytes->data(), bytes->size());
  }
}
#endif
