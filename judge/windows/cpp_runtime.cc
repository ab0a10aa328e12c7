#include "judge/windows/cpp_runtime.h"

#include <algorithm>

namespace symdb::windows {

std::optional<FailedStart> CheckCppRuntime(const ProcessGraph& graph, const Loaded& object) {
  constexpr OsRelease kFillsInMutexes{14, 40};
  if (OsRelease::Parse(object.binary().linker_version) < kFillsInMutexes) return std::nullopt;
  const std::span<const Symbol> imports = object.binary().table->symbols(Side::kImport);
  const auto lock = std::ranges::find(imports, "_Mtx_lock", &Symbol::name);
  if (lock == imports.end() || std::ranges::count(imports, "_Mtx_init_in_situ", &Symbol::name) > 0)
    return std::nullopt;
  const Loaded* runtime = graph.NeedOf(object, lock->attributes.origin);
  if (runtime == nullptr) return std::nullopt;
  const OsRelease found = OsRelease::Parse(runtime->binary().file_version);
  if (!found.is_known() || found >= kFillsInMutexes) return std::nullopt;
  return FailedStart{.reason = FailedStart::Reason::kOldCppRuntime,
                     .wanted = kFillsInMutexes.Text(),
                     .found = found.Text(),
                     .copies = {runtime->real_path}};
}

}  // namespace symdb::windows
