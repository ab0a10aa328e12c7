#include "judge/system.h"

#include <algorithm>
#include "judge/data/packages.h"
#include "judge/linux/rules.h"
#include "judge/macos/rules.h"
#include "judge/windows/rules.h"

namespace symdb {

const SystemRules& RulesOf(Os os) {
  switch (os) {
    case Os::kMacos:
      return MacosRules();
    case Os::kWindows:
      return WindowsRules();
    case Os::kLinux:
      break;
  }
  return LinuxRules();
}

const SystemModel& ModelOf(Os os) { return RulesOf(os).model(); }

bool NeedsLibrary(const Binary& binary, std::string_view path) {
  const SystemRules& system = RulesOf(binary.platform.os);
  return std::ranges::any_of(binary.needed,
                             [&system, name = system.LoadName(path)](const std::string& need) {
                               return system.LoadName(need) == name;
                             });
}

LibraryKind KindOfLibrary(Os os, std::string_view name) {
  const LibraryKind kind = RulesOf(os).KindOfSystemLibrary(name);
  if (kind != LibraryKind::kOrdinary) return kind;
  if (IsDriverLibrary(name)) return LibraryKind::kGpuDriver;
  return BaseName(name).starts_with("libpython") ? LibraryKind::kLibpython : LibraryKind::kOrdinary;
}

bool IsCLibrary(LibraryKind kind) {
  return kind == LibraryKind::kGlibc || kind == LibraryKind::kMusl;
}

bool IsOfSystem(LibraryKind kind) {
  using enum LibraryKind;
  return IsCLibrary(kind) || kind == kCompilerRuntime || kind == kSystem || kind == kMacosSystem ||
         kind == kWindowsSystem;
}

Libc LibcOf(const ArtifactInfo& build) {
  const auto is_musl = [](const std::string& tag) { return Contains(tag, "-musllinux"); };
  return !build.tags.empty() && std::ranges::all_of(build.tags, is_musl) ? Libc::kMusl
                                                                         : Libc::kGlibc;
}

bool SharesLibc(const ArtifactInfo& a, const ArtifactInfo& b) {
  const auto is_only_for_glibc = [](const ArtifactInfo& build) {
    if (build.ecosystem == Ecosystem::kConda) return !build.portable;
    return !build.tags.empty() && std::ranges::all_of(build.tags, [](const std::string& tag) {
      return Contains(tag, "-manylinux");
    });
  };
  const bool mixes_libcs = (LibcOf(a) == Libc::kMusl && is_only_for_glibc(b)) ||
                           (LibcOf(b) == Libc::kMusl && is_only_for_glibc(a));
  return !mixes_libcs;
}

}  // namespace symdb
