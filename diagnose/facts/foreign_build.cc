#include "diagnose/facts/foreign_build.h"

#include "judge/environment/importer.h"
#include "judge/system.h"

namespace symdb {

Fact<ForeignBuild> ForeignModule(const FileRef& module, const Environment& environment) {
  std::string_view tag = ModuleTag(module.path);
  ForeignBuild build{.file = module, .aspect = ForeignBuild::Aspect::kPython, .by_its_name = true};
  if (ConsumePrefix(tag, environment.ModuleTagStart() + '-')) {
    const bool same_arch =
        Contains(tag, Name(environment.host.platform.arch)) && Contains(tag, "linux");
    build.aspect = same_arch ? ForeignBuild::Aspect::kLibc : ForeignBuild::Aspect::kArch;
  }
  build.built_for = tag;
  return {build, Basis::kFiles};
}

Fact<ForeignBuild> ForeignLibcBuild(const FileRef& file, const Binary& binary, Libc libc) {
  const std::optional<Libc> other = ModelOf(binary.platform.os).ForeignLibc(binary, libc);
  if (!other) return {};
  return {{file, ForeignBuild::Aspect::kLibc, std::string(Name(*other))}, Basis::kFiles};
}

}  // namespace symdb
