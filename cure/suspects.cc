#include "cure/suspects.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/data/packages.h"
#include "judge/environment/modules.h"
#include "judge/environment/unmet.h"

namespace symdb::cure {
namespace {

Installed OwnersOfFile(const Environment& environment, std::string_view path) {
  const size_t site = path.rfind("-packages/");
  if (site == std::string_view::npos) return {};
  path.remove_prefix(path.find('/', site) + 1);
  return OwnersOfModule(environment, path.substr(0, path.find('.')));
}

// Their advice mentions these, whatever has failed.
bool IsOnlyATool(std::string_view word) {
  return word == "pip" || word == "conda" || word == "python" || word == "wheel" ||
         word == "build" || word == "uv";
}

Installed NamedByMessages(const Environment& environment, const TestRun& run) {
  static const RE2 kWord(R"(([\w./+-]+))", RE2::Latin1);
  Installed named;
  const auto add = [&named](const Installed& packages) {
    for (const InstalledPackage* package : packages) AddOnce(named, package);
  };
  const std::string text = PortablePath(Cat(run.error, '\n', run.messages));
  std::string word;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kWord, &word);) {
    while (word.ends_with('.')) word.pop_back();
    const std::string top = word.substr(0, word.find('.'));
    if (IsOnlyATool(Lower(top))) continue;
    add(Contains(word, "/") ? OwnersOfFile(environment, word)
                            : OwnersOfModule(environment, ReplaceAll(word, ".", "/")));
    for (const InstalledPackage& package : environment.packages) {
      if (NormalizeName(package.info.name) == NormalizeName(word) ||
          package.info.name == PackageOfModule(top))
        add({&package});
    }
  }
  return named;
}

Installed BlamedByModel(const Environment& environment, const Diagnosis& diagnosis,
                        bool as_provider) {
  Installed blamed;
  for (const Finding& finding : diagnosis.findings) {
    const std::optional<PackageRef>& package =
        as_provider ? finding.provider.package : finding.consumer_package;
    if (const InstalledPackage* installed = package ? environment.Find(*package) : nullptr)
      AddOnce(blamed, installed);
  }
  return blamed;
}

// The last to be loaded comes first. A package with no module of its own is one of libraries.
Installed LoadedRequirements(const Environment& environment, const TestRun& run,
                             const Installed& running) {
  constexpr size_t kMostFollowed = 2;
  Installed loaded;
  for (auto file = run.loaded.rbegin(); file != run.loaded.rend(); ++file) {
    for (const InstalledPackage* owner : OwnersOfFile(environment, *file)) AddOnce(loaded, owner);
  }
  Installed required;
  for (size_t i = 0; i < std::min(running.size(), kMostFollowed); ++i) {
    Installed own;
    for (const Requirement& one : environment.RequirementsOf(*running[i])) {
      const InstalledPackage* found = environment.Find(one.ecosystem, one.name);
      if (found != nullptr && !IsOnlyATool(found->info.name) &&
          !found->info.name.starts_with("python_abi"))
        own.push_back(found);
    }
    for (const InstalledPackage* package : loaded) {
      if (std::ranges::count(own, package) > 0) AddOnce(required, package);
    }
    // After a crash, nothing says what was loaded. A library is linked, and not imported.
    for (const InstalledPackage* package : own) {
      if (run.loaded.empty() || package->modules.empty() || !package->libraries.empty())
        AddOnce(required, package);
    }
  }
  return required;
}

}  // namespace

Installed Suspects::All() const {
  Installed all = running;
  all.insert(all.end(), named.begin(), named.end());
  all.insert(all.end(), required.begin(), required.end());
  return all;
}

Installed OwnersOfModule(const Environment& environment, std::string_view in_site) {
  Installed owners;
  for (const InstalledPackage& package : environment.packages) {
    const auto holds_it = [in_site](const std::string& module) {
      return in_site == module || IsUnder(in_site, module);
    };
    if (std::ranges::any_of(package.modules, holds_it)) owners.push_back(&package);
  }
  return owners;
}

Suspects FindSuspects(const Environment& environment, const TestRun& run,
                      const Diagnosis& diagnosis) {
  Suspects suspects;
  const auto add = [&suspects](Installed& list, const Installed& packages) {
    for (const InstalledPackage* package : packages) {
      if (package->info.name != "python" && std::ranges::count(suspects.All(), package) == 0)
        list.push_back(package);
    }
  };
  add(suspects.running, OwnersOfFile(environment, run.observation.trace.starting));
  for (const std::string& file : run.frames) add(suspects.running, OwnersOfFile(environment, file));
  add(suspects.running, BlamedByModel(environment, diagnosis, /*as_provider=*/false));
  for (const std::string& module : run.modules)
    add(suspects.running, OwnersOfModule(environment, ReplaceAll(module, ".", "/")));
  add(suspects.named, BlamedByModel(environment, diagnosis, /*as_provider=*/true));
  add(suspects.named, NamedByMessages(environment, run));
  for (const std::string& file : run.related) add(suspects.named, OwnersOfFile(environment, file));
  add(suspects.required,
      LoadedRequirements(environment, run,
                         suspects.running.empty() ? suspects.named : suspects.running));
  return suspects;
}

Installed PackagesNotRequired(const Environment& environment) {
  std::set<const InstalledPackage*> required;
  for (const InstalledPackage& package : environment.packages) {
    for (const Requirement& one : environment.RequirementsOf(package))
      required.insert(environment.Find(one.ecosystem, one.name));
  }
  Installed others;
  for (const InstalledPackage& package : environment.packages) {
    if (!required.contains(&package)) others.push_back(&package);
  }
  return others;
}

std::string MainModuleOf(const InstalledPackage& package) {
  constexpr std::string_view kStray[] = {"benchmarks", "docs", "examples", "scripts",
                                         "setup",      "test", "tests",    "tools"};
  std::string main;
  for (const std::string& module : package.modules) {
    const std::string name = ReplaceAll(module, "/", ".");
    if (!IsModuleName(name) || name.starts_with('_') || std::ranges::count(kStray, name) > 0)
      continue;
    if (IsPackageOfModule(package.info.name, name)) return name;
    if (main.empty() || name.size() < main.size()) main = name;
  }
  return main;
}

std::string NameOfModuleFile(Tree& tree, const Environment& environment, const std::string& path) {
  const std::string_view site = environment.SiteOf(path);
  if (site.empty() || !IsModule(tree, environment, path)) return "";
  const std::string place = JoinPath(DirName(path), ModuleName(path)).substr(site.size() + 1);
  const std::string name = ReplaceAll(place, "/", ".");
  return IsModuleName(name) ? name : "";
}

std::vector<std::string> MissingModulesOf(const TestRun& run) {
  static const RE2 kMissing(R"(No module named '?([\w.]+))", RE2::Latin1);
  std::vector<std::string> names;
  std::string name;
  for (re2::StringPiece rest(run.messages); RE2::FindAndConsume(&rest, kMissing, &name);)
    names.push_back(name);
  return names;
}

std::string MissingModuleOf(const TestRun& run) {
  const std::vector<std::string> names = MissingModulesOf(run);
  return names.empty() ? "" : names.back();
}

std::vector<std::string> WordsOfMessages(const TestRun& run) {
  static const RE2 kWord(R"(([A-Za-z_][\w-]*))", RE2::Latin1);
  std::vector<std::string> words;
  std::string word;
  for (re2::StringPiece rest(run.messages); RE2::FindAndConsume(&rest, kWord, &word);)
    AddOnce(words, word);
  return words;
}

}  // namespace symdb::cure
