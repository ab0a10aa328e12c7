#include "diagnose/facts/copies.h"

#include <algorithm>
#include "judge/data/system_packages.h"
#include "judge/system.h"

namespace symdb {
namespace {

LoadedCopy CopyInUse(const Loaded& library) {
  return {.name = std::string(BaseName(library.found.path)),
          .path = library.real_path,
          .rule = library.found.rule,
          .entry = library.found.entry};
}

// Repeats the search of each object that asks for `loaded`, to its end.
std::string SearchPast(const FailedProcess& process, Tree& tree, const Loaded& loaded,
                       const Supplies& supplies) {
  const Host& host = *process.host;
  std::string found;
  for (uint32_t asker = 0; asker < process.objects.size() && found.empty(); ++asker) {
    for (const std::string& need : process.objects[asker].binary().needed) {
      const std::string name = FoldLibraryName(need);
      if (name != loaded.binary().soname && std::ranges::count(loaded.names, name) == 0) continue;
      ModelOf(host.platform.os)
          .LoaderOf(host)
          .ForEachCandidate(process, asker, name, [&](const Candidate& candidate) {
            const std::string path = Absolute(host, candidate.path);
            if (supplies(tree.Object(path))) found = tree.RealPath(path);
            return found.empty();
          });
    }
  }
  return found;
}

// The name by which Python imports the package that holds a module.
std::string ImportName(const Environment& environment, const std::string& path) {
  const std::string_view top = BaseName(environment.TopOf(path));
  return std::string(top.empty() ? BaseName(path) : top.substr(0, top.find('.')));
}

// The module whose import brought `loaded` in, if that was not the import that fails.
std::string EarlierModule(const Inspection& inspection, const Attempt& attempt,
                          const FailedProcess& process, const Loaded& loaded) {
  const Loaded* root = &loaded;
  while (root->loader) root = process.LoaderOf(*root);
  const bool earlier = root->found.rule == SearchRule::kPath &&
                       root->real_path != inspection.tree.RealPath(attempt.path);
  return earlier ? root->real_path : "";
}

}  // namespace

const Loaded* FindLosingCopy(const Inspection& inspection, const Attempt& attempt,
                             const LoadFailure& failure, std::span<const Loaded* const> suspects,
                             const Supplies& supplies, Facts& facts) {
  const Ownership& owners = inspection.owners;
  for (const Loaded* loaded : suspects) {
    const std::string other = SearchPast(*failure.process, inspection.tree, *loaded, supplies);
    // Without the earlier import it loads, so the system's own copy would do.
    const bool may_be_systems = !attempt.after.empty() && suspects.size() == 1 &&
                                !inspection.environment.host.has_system_files;
    if (other.empty() && !may_be_systems) continue;
    const SearchRule rule = loaded->found.rule;
    const bool by_user = rule == SearchRule::kLibraryPath || rule == SearchRule::kPreload;
    std::string earlier = attempt.after;
    if (earlier.empty() && owners.InEnvironment(other))
      earlier = EarlierModule(inspection, attempt, *failure.process, *loaded);
    // An environment's own library that is too old for its own module is not shadowed by the
    // system's.
    if (!by_user && earlier.empty() && rule != SearchRule::kProgramFolder &&
        !owners.InEnvironment(other) && owners.InEnvironment(loaded->real_path) &&
        owners.InEnvironment(facts.consumer.path))
      continue;

    facts.loaded_copy = {CopyInUse(*loaded), Basis::kFiles};
    if (!other.empty()) facts.other_copies = {{other, true, owners.Refer(other).package}};
    if (by_user || earlier.empty()) return loaded;
    facts.earlier_import = {{owners.Refer(earlier)}, Basis::kFiles};
    if (!attempt.after.empty()) {
      // What counts is that the consumer loads first, whichever module brings it in.
      const std::string package(inspection.environment.TopOf(facts.consumer.path));
      const bool is_importable = !package.empty() && inspection.tree.Find(package + "/__init__.py");
      facts.better_order = {
          ImportName(inspection.environment, is_importable ? facts.consumer.path : attempt.path),
          ImportName(inspection.environment, earlier)};
    }
    return loaded;
  }
  return nullptr;
}

void AddSourcesOfRuntime(const Inspection& inspection, const Loaded& runtime, Facts& facts) {
  if (runtime.found.rule != SearchRule::kDefault) return;
  facts.system_packages = SystemPackagesFor({{std::string(BaseName(runtime.real_path))}},
                                            {{inspection.environment.system_installer}});
}

const Loaded* FindUnsearchedCopy(const Inspection& inspection,
                                 std::span<const Loaded* const> suspects, const Supplies& supplies,
                                 Facts& facts) {
  for (const std::string& path : inspection.environment.libraries) {
    for (const Loaded* loaded : suspects) {
      if (std::ranges::count(loaded->names, FoldLibraryName(BaseName(path))) == 0 ||
          inspection.owners.InEnvironment(loaded->real_path) ||
          !supplies(inspection.tree.Object(path)))
        continue;
      facts.loaded_copy = {CopyInUse(*loaded), Basis::kFiles};
      facts.other_copies = {{path, false, inspection.owners.Refer(path).package}};
      return loaded;
    }
  }
  return nullptr;
}

}  // namespace symdb
