#include "diagnose/facts/foreign_build.h"

#include "judge/environment/importer.h"
#include "judge/system.h"

namespace symdb {

Fact<ForeignBuild> ForeignModule(const FileRef& module, const Environment& environment) {
  std::string_view tag = ModuleTag(module.path);
  ForeignBuild build{.file = module, .aspect = ForeignBuild::Aspect::kPython, .by_its_name = true};
  const Platform own = environment.host.platform;
  const std::string start = environment.ModuleTagStart() + '-';
  if (ConsumePrefix(tag, start) || ConsumePrefix(tag, ReplaceAll(start, "cpython-", "cp"))) {
    const bool same_arch =
        own.os == Os::kLinux && Contains(tag, Name(own.arch)) && Contains(tag, "linux");
    build.aspect = same_arch ? ForeignBuild::Aspect::kLibc : ForeignBuild::Aspect::kArch;
  }
  build.built_for = tag;
  if (!environment.model().IsLibraryName(module.path)) {
    build.aspect = ForeignBuild::Aspect::kArch;
    build.built_for = module.path.ends_with(".pyd") ? "Windows" : "Linux or macOS";
  }
  return {build, Basis::kFiles};
}

Fact<ForeignBuild> ForeignLibcBuild(const FileRef& file, const Binary& binary, Libc libc) {
  const std::optional<Libc> other = ModelOf(binary.platform.os).ForeignLibc(binary, libc);
  if (!other) return {};
  return {{file, ForeignBuild::Aspect::kLibc, std::string(Name(*other))}, Basis::kFiles};
}

}  // namespace symdb
