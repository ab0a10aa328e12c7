#include "judge/matrix/consumer.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/system.h"
#include "judge/verdict.h"

namespace symdb::matrix {
namespace {

LoadGroup GroupFrom(const BuildView& consumer, size_t root, std::span<const size_t> reached) {
  LoadGroup group{.libraries = {&consumer.libraries[root]}, .libc = LibcOf(consumer.info())};
  for (const size_t position : reached) AddOnce(group.libraries, &consumer.libraries[position]);
  for (const Library* library : group.libraries) {
    const Binary& binary = library->binary;
    for (size_t i = 0; i < binary.needed.size(); ++i) {
      if (KindOfLibrary(binary.platform.os, binary.needed[i]) == LibraryKind::kMusl)
        group.libc = Libc::kMusl;
      if (!consumer.Holds(binary.needed[i])) AddOnce(group.outside_needs, binary.needed[i]);
    }
  }
  return group;
}

// Whether the loader looks in its search path for that library.
bool SearchesFor(const BuildView& consumer, const Binary& binary, const std::string& name,
                 Libc libc) {
  const SystemRules& system = RulesOf(binary.platform.os);
  if (std::ranges::count(binary.needed, name) > 0) return true;
  if (!system.PassesOnSearchPath(binary, libc)) return false;
  return std::ranges::any_of(consumer.Reachable(binary.needed), [&](size_t position) {
    const Binary& loaded = consumer.libraries[position].binary;
    return std::ranges::count(loaded.needed, name) > 0 && system.PassesOnSearchPath(loaded, libc);
  });
}

}  // namespace

std::vector<LoadGroup> LoadGroupsOf(const BuildView& consumer) {
  std::vector<std::vector<size_t>> reached;
  std::vector<bool> is_linked(consumer.libraries.size());
  for (const Library& library : consumer.libraries) {
    for (const size_t position : reached.emplace_back(consumer.Reachable(library.binary.needed)))
      is_linked[position] = true;
  }
  std::vector<LoadGroup> groups;
  std::vector<bool> is_grouped(consumer.libraries.size());
  // The second round is for libraries that only need each other.
  for (const bool only_roots : {true, false}) {
    for (size_t i = 0; i < consumer.libraries.size(); ++i) {
      if (is_grouped[i] || (only_roots && is_linked[i])) continue;
      groups.push_back(GroupFrom(consumer, i, reached[i]));
      is_grouped[i] = true;
      for (const size_t position : reached[i]) is_grouped[position] = true;
    }
  }
  return groups;
}

bool ReachesLibrary(const BuildView& consumer, const LoadGroup& group, const BuildView& provider,
                    const std::string& name) {
  const SystemRules& system = RulesOf(consumer.build.platform.os);
  // The loader finds such a library as libstdc++ without a search path.
  if (!system.KnowsSearchPaths() || IsOfSystem(system.KindOfSystemLibrary(name))) return true;
  // conda's programs have the prefix's lib on their RPATH, which a RUNPATH turns off.
  const bool is_conda = consumer.info().ecosystem == Ecosystem::kConda;
  const auto inherits_path = [&](const Library* one) {
    return std::ranges::count(one->binary.needed, name) > 0 &&
           system.PassesOnSearchPath(one->binary, group.libc);
  };
  if (is_conda && provider.files.contains(Cat("lib/", name)) &&
      std::ranges::any_of(group.libraries, inherits_path))
    return true;
  const size_t position = provider.names.at(provider.LoadName(name));
  const Binary& wanted = provider.libraries[position].binary;
  // A library by itself is wherever its user puts it.
  if (consumer.info().name.empty() || provider.info().name.empty() ||
      consumer.info().ecosystem != provider.info().ecosystem)
    return true;
  bool may_be_opened_by_code = system.KnowsOpenedLibraryByName(group.libc) &&
                               (!is_conda || Contains(wanted.installed_path, "site-packages/"));
  for (const Library* library : group.libraries) {
    for (const SearchEntry& entry : system.SearchPathOf(library->binary)) {
      if (entry.folder && provider.files.contains(NormalPath(JoinPath(*entry.folder, name))) &&
          SearchesFor(consumer, library->binary, name, group.libc))
        return true;
    }
    if (CountsOnSearchPath(library->binary, wanted)) may_be_opened_by_code = false;
  }
  return may_be_opened_by_code || provider.IsLoadedByImport(position);
}

}  // namespace symdb::matrix
