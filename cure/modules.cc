#include "cure/modules.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "cure/harm.h"
#include "cure/suspects.h"
#include "judge/data/packages.h"

namespace symdb::cure {
namespace {

// Its record lists only what points Python to its folder. Empty if none is called after it.
std::string ModuleOfEditable(const Environment& environment, const InstalledPackage& package) {
  std::string name = ReplaceAll(package.info.name, "-", "_");
  const auto has_it = [&name](const std::string& site) {
    return BaseName(site) == name || Exists(Cat(site, '/', name, "/__init__.py")) ||
           Exists(Cat(site, '/', name, ".py"));
  };
  return std::ranges::any_of(environment.sites, has_it) ? name : "";
}

}  // namespace

StatusOr<std::vector<std::string>> UsualModules(EnvironmentTree& opened) {
  const Environment& environment = opened.environment;
  std::set<const InstalledPackage*> chosen;
  for (const Declaration& entry : environment.declarations)
    chosen.insert(environment.Find(entry.requirement.ecosystem, entry.requirement.name));
  chosen.erase(nullptr);
  if (chosen.empty()) {
    for (const InstalledPackage* package : PackagesNotRequired(environment)) chosen.insert(package);
  }
  std::vector<std::string> modules;
  for (const InstalledPackage& package : environment.packages) {
    if (chosen.contains(&package) && package.info.name != "pip" && package.info.name != "python")
      AddOnce(modules, MainModuleOf(package));
    if (package.is_direct) {
      const std::string main = MainModuleOf(package);
      AddOnce(modules, main.empty() ? ModuleOfEditable(environment, package) : main);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesThatFailInModel(opened));
  std::set<std::string_view> tops;
  for (const std::string& path : files) {
    const std::string_view top = environment.TopOf(path);
    if (top.empty() || !tops.insert(top).second) continue;
    if (IsModuleName(BaseName(top))) AddOnce(modules, std::string(BaseName(top)));
    AddOnce(modules, NameOfModuleFile(opened.tree, environment, path));
  }
  std::erase(modules, "");
  if (modules.empty() && AbsentFromProject(environment).empty())
    return Invalid(environment.prefix,
                   " has no package to import: name a module, as in `symdb fix numpy`");
  return modules;
}

StatusOr<std::vector<std::string>> ModulesMeantBy(const std::vector<std::string>& names,
                                                  const Environment& environment) {
  std::vector<std::string> modules;
  for (const std::string& name : names) {
    if (name.ends_with(".py") && Exists(name))
      return Invalid("a script goes after --, as in `symdb fix -- python ", name, '`');
    const InstalledPackage* package = environment.Find(Ecosystem::kWheel, NormalizeName(name));
    if (package == nullptr) package = environment.Find(Ecosystem::kConda, Lower(name));
    const bool is_package = package != nullptr && !MainModuleOf(*package).empty() &&
                            OwnersOfModule(environment, ReplaceAll(name, ".", "/")).empty() &&
                            !Exists(name) && !Exists(name + ".py");
    modules.push_back(is_package ? MainModuleOf(*package) : name);
    if (!IsModuleName(modules.back()))
      return Invalid("'", name,
                     "' is no name as in `import a.b`; --env takes an environment, and a command "
                     "goes after --");
  }
  return modules;
}

std::vector<Requirement> AbsentFromProject(const Environment& environment) {
  std::vector<Requirement> absent;
  for (const Declaration& entry : environment.declarations) {
    const Requirement& one = entry.requirement;
    const auto is_it = [&one](const InstalledPackage& package) {
      return SameProject(package.info.name, one.name);
    };
    if (entry.place == Declaration::Place::kMain && entry.is_default && entry.member.empty() &&
        !entry.is_for_one_platform && !one.by_url && environment.Holds(one.marker) &&
        std::ranges::none_of(environment.packages, is_it))
      absent.push_back(one);
  }
  return absent;
}

}  // namespace symdb::cure
