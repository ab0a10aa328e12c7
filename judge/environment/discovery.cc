// Finds an environment's interpreter, its sys.path and its libraries, without running it.
#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/environment/environment.h"
#include "judge/environment/locate.h"
#include "judge/environment/package_records.h"
#include "judge/environment/project.h"
#include "judge/environment/site_files.h"

namespace symdb {
namespace {

using Type = Tree::Type;

// The packages and modules that setuptools' editable installs map into a checkout. A module's path
// has no suffix.
std::vector<std::string> MappedPackages(Tree& tree, const std::string& site) {
  std::vector<std::string> folders;
  for (const Tree::Entry& entry : tree.List(site)) {
    const std::string text = StarMatch("__editable___*_finder.py", entry.name)
                                 ? tree.Text(JoinPath(site, entry.name))
                                 : "";
    for (const std::string_view line : Split(text, '\n')) {
      for (const std::string_view piece : Split(line.starts_with("MAPPING") ? line : "", '\'')) {
        const std::string path = PortablePath(ReplaceAll(piece, "\\\\", "\\"));
        const std::string around = tree.RealPath(std::string(DirName(path)));
        if (!around.empty()) folders.push_back(JoinPath(around, BaseName(path)));
      }
    }
  }
  return folders;
}

constexpr int kDeepest = 16;

void FindLibraries(Tree& tree, const SystemModel& system, const std::string& folder, int depth,
                   bool packages_only, std::set<std::string>& found) {
  for (const auto& [name, type] : tree.List(folder)) {
    // Only a whole package is followed through a link, so that links cannot lead in circles.
    const bool linked_package =
        type == Type::kLink && depth == kDeepest && tree.IsFolder(JoinPath(folder, name));
    if (type != Type::kFolder && !linked_package) {
      if (system.IsLibraryName(name)) found.insert(JoinPath(folder, name));
    } else if (depth > 0 && name != "__pycache__" && name != "include" &&
               !name.ends_with("-info") && !name.starts_with('~')) {
      const std::string child = JoinPath(folder, name);
      if (!packages_only || tree.Find(child + "/__init__.py") != nullptr) {
        FindLibraries(tree, system, child, depth - 1, false, found);
      } else if (name != "build" && !name.starts_with('.')) {  // Perhaps a namespace package.
        FindLibraries(tree, system, child, std::min(depth - 1, 1), true, found);
      }
    }
  }
}

void FindUnreadableFolders(Tree& tree, Environment& environment) {
  for (const std::string& site : environment.sites) {
    if (tree.IsUnreadableFolder(site)) {
      environment.unreadable.push_back(site);
      continue;
    }
    // A folder of PYTHONPATH may have anything beside its packages.
    for (const Tree::Entry& entry :
         site.ends_with("-packages") ? tree.List(site) : std::vector<Tree::Entry>()) {
      const std::string path = JoinPath(site, entry.name);
      if (entry.type == Type::kFolder && entry.name != "__pycache__" &&
          tree.IsUnreadableFolder(path))
        environment.unreadable.push_back(path);
    }
  }
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      if (tree.Find(file.path) != nullptr) continue;
      for (std::string folder(DirName(file.path)); !environment.SiteOf(folder).empty();
           folder = std::string(DirName(folder))) {
        if (tree.IsUnreadableFolder(folder)) AddOnce(environment.unreadable, folder);
      }
    }
  }
}

Installation::Tool CondaTool(std::string_view history) {
  const size_t last = history.rfind("# cmd: ");
  const std::vector<std::string_view> words =
      Words(last == std::string_view::npos ? "" : history.substr(last + 7, 4096));
  const std::string program = words.empty() ? "" : ReplaceAll(words[0], "\\", "/");
  std::string_view tool = BaseName(program);
  ConsumeSuffix(tool, ".exe");
  return CondaToolNamed(tool);
}

// Nothing unless it is of another system than the tree's own.
StatusOr<std::optional<Platform>> ForeignPlatformOf(Tree& tree, const std::string& place) {
  for (const Os os : {Os::kLinux, Os::kMacos, Os::kWindows}) {
    if (os == tree.os()) continue;
    ASSIGN_OR_RETURN(const std::optional<Arch> arch, ModelOf(os).Recognise(tree, place));
    if (arch) return Platform{os, *arch};
  }
  return std::nullopt;
}

}  // namespace

bool IsPrefix(Tree& tree, const std::string& folder) {
  return tree.Find(folder + "/pyvenv.cfg") != nullptr || tree.IsFolder(folder + "/conda-meta");
}

Installation::Tool CondaToolNamed(std::string_view name) {
  if (name == "micromamba") return Installation::Tool::kMicromamba;
  return name == "mamba" ? Installation::Tool::kMamba : Installation::Tool::kConda;
}

StatusOr<Environment> ReadEnvironment(Tree& tree, const std::string& name, const Variables& given) {
  ASSIGN_OR_RETURN(const std::string place, Locate(tree, name, given));
  ASSIGN_OR_RETURN(const std::optional<Platform> foreign, ForeignPlatformOf(tree, place));
  if (foreign) tree.ReadAs(*foreign);
  // This process's variables say nothing of another machine's.
  const Variables variables = foreign ? Variables{{{"PWD", given.Get("PWD")}}} : given;
  Environment environment{.is_elsewhere = foreign.has_value()};
  const SystemModel& system = ModelOf(tree.os());
  RETURN_IF_ERROR(system.FindInterpreter(tree, place, environment));
  const std::string& prefix = environment.prefix;
  environment.kind = IsPrefix(tree, prefix) ? EnvironmentKind::kConda : EnvironmentKind::kSystem;
  if (tree.Find(prefix + "/pyvenv.cfg") != nullptr) environment.kind = EnvironmentKind::kVenv;
  environment.conda_tool = CondaTool(tree.Text(prefix + "/conda-meta/history"));
  environment.host = system.ReadHost(tree, environment.python, variables);
  if (foreign) environment.host.platform = *foreign;

  environment.system_installer = system.InstallerOfSystem(tree);
  if (const std::string choices = variables.Get("QT_QPA_PLATFORM"); !choices.empty())
    environment.qt_platform = Contains(choices, ";") ? "" : choices.substr(0, choices.find(':'));
  const std::vector<std::string> checkouts = system.FindSites(tree, variables, environment);
  std::set<std::string> libraries;
  for (const std::string& site : environment.sites) {
    FindLibraries(tree, system, site, kDeepest, std::ranges::count(checkouts, site) > 0, libraries);
  }
  for (size_t i = 0, count = environment.sites.size(); i < count; ++i) {
    for (const std::string& package : MappedPackages(tree, environment.sites[i])) {
      FindLibraries(tree, system, package, kDeepest, false, libraries);
      for (const Tree::Entry& entry : tree.List(std::string(DirName(package)))) {
        if (entry.name.starts_with(Cat(BaseName(package), '.')) && system.IsLibraryName(entry.name))
          libraries.insert(JoinPath(DirName(package), entry.name));
      }
      if (std::ranges::count(environment.sites, DirName(package)) == 0)
        environment.sites.emplace_back(DirName(package));
    }
  }
  if (environment.kind != EnvironmentKind::kSystem) {
    for (const std::string& folder : system.LibraryFolders(environment))
      FindLibraries(tree, system, folder, 0, false, libraries);
  }
  environment.packages = ReadPackageRecords(tree, environment);
  FindUnreadableFolders(tree, environment);
  environment.python_home = variables.Get("PYTHONHOME");
  environment.FollowExtras();
  environment.libraries.assign(libraries.begin(), libraries.end());
  environment.has_pip = std::ranges::any_of(
      environment.sites, [&tree](const std::string& site) { return tree.IsFolder(site + "/pip"); });
  environment.made_by_uv = !ConfigValue(tree.Text(prefix + "/pyvenv.cfg"), "uv").empty();
  FindProject(tree, variables, environment);
  return environment;
}

std::optional<PythonVersion> PythonOfEnvironment(Tree& tree, const std::string& name,
                                                 const Variables& variables) {
  const StatusOr<std::string> place = Locate(tree, name, variables);
  Environment environment;
  if (!place.ok() || !ModelOf(kOwnOs).FindInterpreter(tree, *place, environment).ok())
    return std::nullopt;
  return environment.version;
}

std::string PrefixAround(Tree& tree, const std::string& path) {
  for (std::string folder(DirName(path)); folder.size() > 1;
       folder = std::string(DirName(folder))) {
    const std::string_view name = BaseName(folder);
    if (IsPrefix(tree, folder)) return folder;
    if (name == "Lib" && tree.Find(Cat(DirName(folder), "/python.exe")) != nullptr)
      return std::string(DirName(folder));
    const std::string interpreter = Cat(DirName(DirName(folder)), "/bin/", name);
    if (name.starts_with("python3") && !IsPrefix(tree, std::string(DirName(DirName(folder)))) &&
        tree.Find(interpreter) != nullptr)
      return interpreter;
  }
  return "";
}

}  // namespace symdb
