#include "judge/matrix/scopes.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/data/packages.h"
#include "judge/system.h"

namespace symdb::matrix {
namespace {

// The libraries that the scope starts from.
std::vector<std::string> StartOf(const BuildView& build, const Linking& linking) {
  std::vector<std::string> start = linking.needs;
  std::set<std::string> absent_keys;
  for (const std::string& name : linking.needs) {
    if (!build.Holds(name)) absent_keys.insert(build.KeyOf(name));
  }
  for (const auto& [name, position] : build.names) {
    // Another release of a library that is missing still shows which symbols are missing too.
    if (!absent_keys.empty() && absent_keys.contains(LibraryKey(name)) &&
        WithoutVendorHash(name) == name)
      start.push_back(name);
    // Python's API is in its program, or in a library that the program links.
    if (build.info().name == "python" &&
        build.libraries[position].binary.kind == BinaryKind::kExecutable)
      start.push_back(name);
  }
  for (const ImportRecipe& recipe : Packages().recipes) {
    for (const ImportRecipe::Step& step : recipe.steps) {
      if (step.global && !linking.needs.empty() && SameProject(recipe.folder, build.info().name))
        start.emplace_back(BaseName(step.pattern));
    }
  }
  return start;
}

Scope ScopeOf(const BuildView& build, const Linking& linking) {
  Scope scope;
  if (build.build.platform != linking.platform) return scope;
  for (const size_t position : build.Reachable(StartOf(build, linking))) {
    scope.libraries.push_back(&build.libraries[position]);
    for (const std::string& name : build.libraries[position].binary.needed) {
      if (!build.Holds(name)) AddOnce(scope.unseen, name);
    }
  }
  for (const Library& library : build.libraries) {
    if (linking.is_plugin && library.binary.kind == BinaryKind::kExecutable &&
        library.binary.export_count > 0)
      AddOnce(scope.libraries, &library);
  }
  for (const Library* library : scope.libraries)
    scope.suspects.push_back(Suspect::Seen(build.LoadName(
        library->binary.soname.empty() ? library->binary.path : library->binary.soname)));
  for (const std::string& name : scope.unseen) {
    const LibraryKind kind = KindOfLibrary(linking.platform.os, name);
    if (kind == LibraryKind::kSystem) scope.of_system.push_back(name);
    if (!IsOfSystem(kind)) scope.suspects.push_back(Suspect::Unseen(build.LoadName(name), false));
  }
  return scope;
}

}  // namespace

Scopes::Scopes(const ProviderBuilds& builds, SymbolFinder& finder, LocalSystem& local,
               Linking linking)
    : builds_(builds), finder_(finder), local_(local), linking_(std::move(linking)) {
  for (const BuildView& build : builds.all()) scopes_.push_back(ScopeOf(build, linking_));
}

bool Scopes::has_any_library() const {
  return std::ranges::any_of(scopes_, [](const Scope& scope) { return !scope.libraries.empty(); });
}

// A consumer that does not link libz gets `inflate` as long as the provider links it.
bool Scopes::PassesOnFromSystem(const Scope& scope, const Import& import) {
  if (linking_.platform.os != kOwnOs || !import.version.empty()) return false;
  return std::ranges::any_of(scope.of_system, [&](const std::string& library) {
    const ObjectFile* copy = local_.CopyOf(library);
    return copy != nullptr && copy->Exports(finder_.TextOf(import.name));
  });
}

bool Scopes::Has(const Scope& scope, const Import& import) {
  const SystemRules& system = RulesOf(linking_.platform.os);
  const auto has = [&](const Library* library) {
    return finder_.Has(*library, import, linking_.libc);
  };
  if (import.library.empty() || !system.BindsOnlyInNamedLibrary())
    return std::ranges::any_of(scope.libraries, has) || PassesOnFromSystem(scope, import);
  const std::string key = LibraryKey(import.library);
  return std::ranges::any_of(scope.libraries, [&](const Library* library) {
    const Binary& binary = library->binary;
    if (LibraryKey(system.LoadName(binary.path)) != key &&
        LibraryKey(system.LoadName(binary.soname)) != key)
      return false;
    const bool reexports = !binary.filtees.empty();
    return reexports ? std::ranges::any_of(scope.libraries, has) : has(library);
  });
}

const std::vector<bool>& Scopes::Holders(const Import& import, bool of_all) {
  std::vector<bool>& holders = holders_[{import.name, import.version, import.library}];
  const size_t count = (of_all ? builds_.all() : builds_.judged()).size();
  while (holders.size() < count) holders.push_back(Has(scopes_[holders.size()], import));
  return holders;
}

}  // namespace symdb::matrix
