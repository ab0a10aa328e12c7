#include "diagnose/facts/wrapped_libraries.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "diagnose/facts/missing_library.h"
#include "judge/data/system_packages.h"
#include "judge/environment/import_scope.h"

namespace symdb {
namespace {

// As find_library takes it: "pango-1.0" for libpango-1.0.so.0.
std::string_view ShortNameOf(std::string_view library) {
  return library.substr(3, library.find(".so") - 3);
}

// The same without any version: "enchant" for libenchant-2.so.2.
std::string_view BareNameOf(std::string_view library) {
  const std::string_view name = ShortNameOf(library);
  return name.substr(0, name.find('-'));
}

bool IsAnywhere(const Environment& environment, std::string_view library) {
  const std::string start = Cat("lib", BareNameOf(library));
  const auto is_it = [&start](std::string_view path) {
    std::string_view name = BaseName(path);
    return ConsumePrefix(name, start) && (name.starts_with(".so") || name.starts_with('-'));
  };
  return std::ranges::any_of(environment.libraries, is_it) ||
         std::ranges::any_of(environment.host.cache,
                             [&](const auto& entry) { return is_it(entry.first); });
}

bool LooksFor(std::string_view source, std::string_view library) {
  const auto is_quoted = [source](std::string_view name) {
    return Contains(source, Cat('\'', name, '\'')) || Contains(source, Cat('"', name, '"'));
  };
  return Contains(source, "find_library") && Contains(source, "raise ") &&
         (is_quoted(ShortNameOf(library)) || is_quoted(BareNameOf(library)));
}

// Reading every package would be slow. A wrapper is called after its library, or requires cffi.
std::set<std::string> FilesToSearch(const Inspection& inspection, const InstalledPackage& package,
                                    bool is_namesake) {
  if (!is_namesake) return ScopeOfPackage(inspection.tree, inspection.environment, package).sources;
  std::set<std::string> files;
  for (const std::string& module : package.modules) {
    const std::string place = JoinPath(package.site, module);
    files.insert(place + ".py");
    for (const Tree::Entry& entry : inspection.tree.List(place)) {
      if (entry.name.ends_with(".py")) files.insert(JoinPath(place, entry.name));
    }
  }
  return files;
}

std::optional<Facts> FactsOfWrapper(const Inspection& inspection, const InstalledPackage& package,
                                    std::span<const std::string_view> known) {
  constexpr size_t kShortestName = 3;
  std::vector<std::string_view> candidates(known.begin(), known.end());
  std::erase_if(candidates, [&package](std::string_view library) {
    return BareNameOf(library).size() < kShortestName ||
           !Contains(package.info.name, Lower(BareNameOf(library)));
  });
  const bool is_namesake = !candidates.empty();
  if (!is_namesake && std::ranges::count(inspection.environment.RequirementsOf(package), "cffi",
                                         &Requirement::name) == 0)
    return std::nullopt;
  if (!is_namesake) candidates.assign(known.begin(), known.end());
  for (const std::string& file : FilesToSearch(inspection, package, is_namesake)) {
    const std::string source = inspection.tree.Text(file);
    if (!Contains(source, "find_library")) continue;
    for (const std::string_view library : candidates) {
      if (!LooksFor(source, library) || IsAnywhere(inspection.environment, library)) continue;
      Facts facts{.system = inspection.environment.Describe(),
                  .failure = NotFound{std::string(library)},
                  .basis = Basis::kInferred,
                  .consumer = {file, package.Ref()},
                  .consumer_package = package.Ref()};
      AddSystemPackages({{std::string(library)}}, facts);
      return facts;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Facts> FactsOfWrappedLibraries(const Inspection& inspection) {
  const Environment& environment = inspection.environment;
  std::vector<Facts> all;
  // Without the loader's cache, nothing says what the system has.
  if (environment.host.cache.empty() || !environment.host.library_path.empty()) return all;
  const std::vector<std::string_view> known = KnownSystemLibraries();
  for (const InstalledPackage& package : environment.packages) {
    if (!package.libraries.empty() || package.modules.empty()) continue;
    if (std::optional<Facts> facts = FactsOfWrapper(inspection, package, known))
      all.push_back(*std::move(facts));
  }
  return all;
}

std::string LibraryOfShortName(std::string_view name) {
  for (const std::string_view library : KnownSystemLibraries()) {
    if (ShortNameOf(library) == name || BareNameOf(library) == name || library == name)
      return std::string(library);
  }
  return Cat("lib", name, ".so");
}

}  // namespace symdb
