#include "judge/environment/modules.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "judge/data/packages.h"
#include "judge/system.h"

namespace symdb {
namespace {

std::string_view WithinSite(const Environment& environment, std::string_view path) {
  return path.substr(environment.SiteOf(path).size() + 1);
}

// A package may name a plug-in without its suffix, so one that no linker would find counts too.
bool IsOpenedByItsPackage(Tree& tree, Environment& environment, const std::string& path) {
  const SourceFacts& source = environment.SourceOf(tree, path);
  const std::string name(BaseName(path));
  return source.calls.opens_libraries &&
         (source.named_libraries.contains(name) || !name.starts_with("lib"));
}

// A compiled pkg/__init__.so is imported as pkg.
std::string_view ImportedName(std::string_view path) {
  return ModuleName(path) == "__init__" ? BaseName(DirName(path)) : ModuleName(path);
}

// Empty unless the package's binaries are all named as another system names them.
std::string ModuleForOtherSystem(Tree& tree, const Environment& environment,
                                 const InstalledPackage& package) {
  std::string module;
  for (const RecordedFile& file : package.libraries) {
    if (environment.model().IsLibraryName(BaseName(file.path))) return "";
    if (module.empty() && !environment.SiteOf(file.path).empty() &&
        (IsTagged(file.path) || file.path.ends_with(".pyd")) &&
        !IsOptionalModule(WithinSite(environment, file.path)))
      module = file.path;
  }
  // A wheel for any system may carry a helper for one. A saved report does not say which it is.
  const std::string description = JoinPath(DirName(package.record), "WHEEL");
  const bool may_be_pure = package.info.ecosystem == Ecosystem::kWheel && !IsTagged(module) &&
                           !tree.HasText(description);
  return may_be_pure || Contains(tree.Text(description), "-none-any") ? "" : module;
}

}  // namespace

std::string_view ModuleName(std::string_view path) {
  return BaseName(path).substr(0, BaseName(path).find('.'));
}

std::string_view ModuleTag(std::string_view path) {
  std::string_view rest = BaseName(path).substr(ModuleName(path).size());
  const bool is_module = ConsumeSuffix(rest, ".so") || ConsumeSuffix(rest, ".pyd");
  return is_module && ConsumePrefix(rest, ".") ? rest : "";
}

bool IsTagged(std::string_view path) {
  const std::string_view tag = ModuleTag(path);
  return tag.starts_with("abi3") || tag.starts_with("cpython-") || tag.starts_with("cp3") ||
         tag.starts_with("pypy");
}

std::optional<size_t> RankOfSuffix(const Environment& environment, std::string_view path) {
  const std::vector<std::string> suffixes =
      ModelOf(environment.host.platform.os).ModuleSuffixes(environment);
  const auto found = std::ranges::find(suffixes, BaseName(path).substr(ModuleName(path).size()));
  return found != suffixes.end() ? std::optional<size_t>(found - suffixes.begin()) : std::nullopt;
}

bool HasOwnSuffix(const Environment& environment, std::string_view path) {
  return RankOfSuffix(environment, path).has_value();
}

bool HasEntryPoint(const ObjectFile& file, std::string_view path) {
  const std::string name = ReplaceAll(ImportedName(path), "-", "_");
  if (std::ranges::all_of(name, IsWordChar))
    return file.Exports(Cat("PyInit_", name)) || file.Exports(Cat("PyModExport_", name));
  // A name with other letters stands there in Punycode.
  return std::ranges::any_of(file.exports(), [](const Symbol& symbol) {
    return symbol.name.starts_with("PyInitU_") || symbol.name.starts_with("PyModExportU_");
  });
}

std::optional<FailedStart> MissingEntryPoint(Tree& tree, const Environment& environment,
                                             const std::string& path) {
  const bool is_named_like_module = !environment.SiteOf(path).empty() &&
                                    HasOwnSuffix(environment, path) &&
                                    (IsTagged(path) || !BaseName(path).starts_with("lib"));
  const ObjectFile* file = is_named_like_module ? tree.Object(path) : nullptr;
  if (file == nullptr || !file->sound() || HasEntryPoint(*file, path)) return std::nullopt;

  const auto is_entry_point = [](std::string_view name) { return name.starts_with("PyInit_"); };
  const auto makes_module = [](std::string_view name) {
    return name == "PyModule_Create2" || name == "PyModuleDef_Init";
  };
  FailedStart failure{.reason = FailedStart::Reason::kNoEntryPoint,
                      .wanted = Cat("PyInit_", ImportedName(path))};
  const std::span<const Symbol> exports = file->exports();
  if (const auto other = std::ranges::find_if(exports, is_entry_point, &Symbol::name);
      other != exports.end()) {
    failure.found = other->name;
    return failure;
  }
  const std::span<const Symbol> imports = file->binary().table->symbols(Side::kImport);
  if (std::ranges::none_of(imports, makes_module, &Symbol::name)) return std::nullopt;
  return failure;
}

bool IsModule(Tree& tree, const Environment& environment, const std::string& path) {
  if (environment.SiteOf(path).empty() || !HasOwnSuffix(environment, path)) return false;
  // Code can put any folder on sys.path, as OpenCV does with cv2/python-3.11.
  const ObjectFile* file = tree.Object(path);
  if (file == nullptr || !file->sound()) return IsTagged(path);
  return HasEntryPoint(*file, path);
}

std::vector<std::string> ForeignModules(Tree& tree, const Environment& environment,
                                        const Ownership& owners) {
  std::set<std::string_view> served;
  std::vector<std::string> foreign;
  for (const std::string& path : environment.libraries) {
    if (!IsTagged(path) || environment.SiteOf(path).empty()) continue;
    if (HasOwnSuffix(environment, path)) {
      served.insert(DirName(path));
    } else if (tree.Find(JoinPath(DirName(path), Cat(ModuleName(path), ".py"))) == nullptr &&
               owners.Owner(path) != nullptr) {
      foreign.push_back(path);
    }
  }
  std::erase_if(foreign, [&](const std::string& path) {
    return served.contains(DirName(path)) || IsOptionalModule(WithinSite(environment, path));
  });
  for (const InstalledPackage& package : environment.packages) {
    if (std::string module = ModuleForOtherSystem(tree, environment, package); !module.empty())
      foreign.push_back(std::move(module));
  }
  return foreign;
}

std::vector<GoneFile> GoneFiles(Tree& tree, Environment& environment) {
  std::vector<GoneFile> gone;
  const std::vector<std::string> folders = environment.model().LibraryFolders(environment);
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      const std::string& path = file.path;
      // A saved report has only the libraries in these places.
      const bool in_site = !environment.SiteOf(path).empty();
      if ((!in_site && std::ranges::count(folders, DirName(path)) == 0) ||
          !environment.model().IsLibraryName(path) || tree.Find(path) != nullptr)
        continue;
      const bool imported = in_site && HasOwnSuffix(environment, path) &&
                            !IsOptionalModule(WithinSite(environment, path)) &&
                            (IsTagged(path) || IsOpenedByItsPackage(tree, environment, path));
      gone.push_back({path, &package, imported});
    }
  }
  return gone;
}

}  // namespace symdb
