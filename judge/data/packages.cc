#include "judge/data/packages.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/packaging/artifact_info.h"

namespace symdb {
namespace {

constexpr std::string_view kPackagesToml =
#include "packages.toml.inc"
    ;

std::string ProjectOf(std::string_view package) {
  const std::string name = NormalizeName(package);
  const auto found = Packages().project_names.find(name);
  return found == Packages().project_names.end() ? name : found->second;
}

}  // namespace

std::string_view PackageDataText() { return kPackagesToml; }

const PackageData& Packages() {
  static const PackageData kData =
      ParsePackageData(kPackagesToml).value();  // A test parses it too.
  return kData;
}

bool MatchesAny(std::span<const std::string> patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [text](std::string_view pattern) { return StarMatch(pattern, text); });
}

std::string_view HostPackageOf(std::string_view library) {
  for (const ImportRecipe& recipe : Packages().recipes) {
    if (MatchesAny(recipe.plugin_libraries, FoldLibraryName(BaseName(library))))
      return recipe.folder;
  }
  return {};
}

bool IsWindowPlugin(std::string_view path, std::string_view platform) {
  return std::ranges::any_of(Packages().window_plugins, [&](const std::string& pattern) {
    return StarMatch(ReplaceAll(pattern, "{}", platform), path);
  });
}

bool MustBeAlone(std::string_view library) {
  return MatchesAny(Packages().must_be_alone, LibraryStem(library));
}
bool IsOpenMpRuntime(std::string_view library) {
  return MatchesAny(Packages().openmp_runtimes, LibraryStem(library));
}
bool IsDriverLibrary(std::string_view name) {
  return MatchesAny(Packages().gpu_driver, FoldLibraryName(name));
}

std::string_view PackageOfModule(std::string_view module) {
  const auto found = Packages().packages_by_module.find(module);
  return found == Packages().packages_by_module.end() ? std::string_view() : found->second;
}

std::string_view LighterPackage(std::string_view package) {
  const auto found = Packages().lighter_packages.find(package);
  return found == Packages().lighter_packages.end() ? std::string_view() : found->second;
}

bool AbiLastsOneMinorRelease(std::string_view package) {
  return MatchesAny(Packages().with_abi_of_minor_release, ProjectOf(package));
}

std::vector<std::string> NamesInVersions(std::string_view package) {
  std::vector<std::string> names = {ProjectOf(package)};
  const auto found = Packages().short_names.find(names[0]);
  if (found != Packages().short_names.end()) names.push_back(found->second);
  return names;
}

bool IsOptionalModule(std::string_view path) {
  return MatchesAny(Packages().optional_modules, path);
}

bool IsAddOnModule(std::string_view path) {
  return MatchesAny(Packages().add_on_modules, path) && !MatchesAny(Packages().core_modules, path);
}

bool SameProject(std::string_view a, std::string_view b) { return ProjectOf(a) == ProjectOf(b); }

}  // namespace symdb
