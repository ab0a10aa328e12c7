// Finds an environment's interpreter, its sys.path and its libraries, without running it.
#include <algorithm>

#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "diagnose/environment/environment.h"
#include "diagnose/environment/locate.h"
#include "diagnose/environment/package_records.h"
#include "diagnose/environment/project.h"
#include "diagnose/environment/site_files.h"

namespace symdb {
namespace {

using Type = Tree::Type;

// From "python3.11", "python3.13t" or "3.11.7".
bool ReadVersion(std::string_view text, Environment& environment) {
  ConsumePrefix(text, "python");
  const std::optional<uint64_t> major = ParseUnsigned(ConsumeWhile(text, IsDigit));
  const std::optional<uint64_t> minor =
      ConsumePrefix(text, ".") ? ParseUnsigned(ConsumeWhile(text, IsDigit)) : std::nullopt;
  if (!major || !minor) return false;
  environment.version = {*major, *minor};
  environment.free_threaded = text == "t";
  return true;
}

Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment) {
  for (const char* program : {"", "/bin/python", "/python.exe", "/Scripts/python.exe"}) {
    const ObjectFile* file = tree.Object(place + program);
    if (file != nullptr && (file->refusal().reason == Refusal::Reason::kMacosBinary ||
                            file->refusal().reason == Refusal::Reason::kWindowsBinary)) {
      return Invalid("symdb models the Linux loader only, and the Python at ", place,
                     " is for another system: `symdb explain` reads its errors");
    }
  }
  if (tree.IsFolder(place)) {
    environment.prefix = tree.RealPath(place);
    environment.python = JoinPath(environment.prefix, "bin/python3");
    if (tree.Find(environment.python) == nullptr) environment.python.pop_back();
  } else {
    const std::string around(DirName(DirName(place)));
    environment.python = place;
    environment.prefix = IsPrefix(tree, around)
                             ? tree.RealPath(around)
                             : std::string(DirName(DirName(tree.RealPath(place))));
    const ObjectFile* file = tree.Object(place);
    if (!IsPrefix(tree, around) && (file == nullptr || !file->sound())) {
      return Invalid(place,
                     " is no interpreter that can be read, perhaps a launcher script: name the "
                     "environment's folder (`python -c 'import sys; print(sys.prefix)'`)");
    }
  }
  const std::string config = tree.Text(environment.prefix + "/pyvenv.cfg");
  const std::string program = tree.RealPath(environment.python);
  if (ReadVersion(BaseName(program), environment)) {
    // conda's free-threaded interpreter has the plain name.
    const std::string library =
        Cat(DirName(DirName(program)), "/lib/python", environment.version.Text());
    if (tree.Find(library + "t/os.py") != nullptr && tree.Find(library + "/os.py") == nullptr)
      environment.free_threaded = true;
    return OkStatus();
  }
  for (const auto& [name, type] : tree.List(environment.prefix + "/lib")) {
    if (type == Type::kFolder && name.starts_with("python") && ReadVersion(name, environment))
      return OkStatus();
  }
  if (ReadVersion(ConfigValue(config, "version"), environment) ||
      ReadVersion(ConfigValue(config, "version_info"), environment))
    return OkStatus();
  return Invalid(place,
                 " is no Linux Python environment: it has neither bin/python nor lib/python3.X");
}

// Returns those that may be checkouts: the folders of PYTHONPATH and of .pth files.
std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                   Environment& environment) {
  const std::string python = environment.PythonName();
  const auto add = [&](const std::string& folder) {
    const std::string real = tree.RealPath(folder);
    if (tree.IsFolder(real) && std::ranges::count(environment.sites, real) == 0)
      environment.sites.push_back(real);
  };
  const auto add_prefix = [&](const std::string& prefix, std::string_view last) {
    for (const char* lib : {"/lib/", "/lib64/"}) add(Cat(prefix, lib, python, '/', last));
  };
  const std::string real_python = tree.RealPath(environment.python);
  std::string base(real_python.empty() ? environment.prefix : DirName(DirName(real_python)));
  const std::string config = tree.Text(environment.prefix + "/pyvenv.cfg");
  // A venv that was made with --copies has no link to the Python that it comes from.
  if (base == environment.prefix && tree.IsFolder(ConfigValue(config, "home")))
    base = DirName(tree.RealPath(ConfigValue(config, "home")));
  const std::string python_path = variables.Get("PYTHONPATH");
  for (const std::string_view folder : Split(python_path, ':')) {
    if (!python_path.empty()) add(Absolute(environment.host, folder));
  }
  std::vector<std::string> added = environment.sites;
  environment.python_path_sites = added.size();
  add_prefix(base, "lib-dynload");
  environment.externally_managed =
      environment.kind == EnvironmentKind::kSystem &&
      tree.Find(Cat(base, "/lib/", python, "/EXTERNALLY-MANAGED")) != nullptr;

  if (environment.kind == EnvironmentKind::kVenv) add_prefix(environment.prefix, "site-packages");
  if (environment.kind != EnvironmentKind::kVenv ||
      ConfigValue(config, "include-system-site-packages") == "true") {
    std::string user_base = variables.Get("PYTHONUSERBASE");
    if (user_base.empty() && !variables.Get("HOME").empty())
      user_base = variables.Get("HOME") + "/.local";
    if (variables.Get("PYTHONNOUSERSITE").empty() && !user_base.empty())
      add_prefix(Absolute(environment.host, user_base), "site-packages");
    for (const std::string& prefix : {base == "/usr" ? "/usr/local" : base, base}) {
      add_prefix(prefix, "site-packages");
      add_prefix(prefix, "dist-packages");
    }
    add(base + "/lib/python3/dist-packages");
  }
  std::set<std::string> whole_sites(environment.sites.begin(), environment.sites.end());
  for (size_t i = 0; i < environment.sites.size(); ++i) {
    if (!whole_sites.contains(environment.sites[i])) continue;
    for (const PthEntry& entry : ReadPthFiles(tree, environment.sites[i])) {
      add(entry.folder);
      if (entry.is_site) whole_sites.insert(tree.RealPath(entry.folder));
    }
  }
  for (const std::string& site : environment.sites) {
    if (!whole_sites.contains(site)) added.push_back(site);
  }
  return added;
}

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
        const std::string around = tree.RealPath(std::string(DirName(piece)));
        if (!around.empty()) folders.push_back(JoinPath(around, BaseName(piece)));
      }
    }
  }
  return folders;
}

constexpr int kDeepest = 16;

void FindLibraries(Tree& tree, const std::string& folder, int depth, bool packages_only,
                   std::set<std::string>& found) {
  for (const auto& [name, type] : tree.List(folder)) {
    // Only a whole package is followed through a link, so that links cannot lead in circles.
    const bool linked_package =
        type == Type::kLink && depth == kDeepest && tree.IsFolder(JoinPath(folder, name));
    if (type != Type::kFolder && !linked_package) {
      if (NamedLikeSharedLibrary(name) && (name.ends_with(".so") || IsDigit(name.back())))
        found.insert(JoinPath(folder, name));
    } else if (depth > 0 && name != "__pycache__" && name != "include" &&
               !name.ends_with("-info") && !name.starts_with('~')) {
      const std::string child = JoinPath(folder, name);
      if (!packages_only || tree.Find(child + "/__init__.py") != nullptr) {
        FindLibraries(tree, child, depth - 1, false, found);
      } else if (name != "build" && !name.starts_with('.')) {  // Perhaps a namespace package.
        FindLibraries(tree, child, std::min(depth - 1, 1), true, found);
      }
    }
  }
}

Installer SystemInstaller(Tree& tree) {
  if (tree.IsFolder("/etc/apt")) return Installer::kApt;
  if (tree.IsFolder("/etc/dnf") || tree.IsFolder("/etc/yum.repos.d")) return Installer::kDnf;
  return tree.IsFolder("/etc/apk") ? Installer::kApk : Installer::kUnknown;
}

Installation::Tool CondaTool(std::string_view history) {
  const size_t last = history.rfind("# cmd: ");
  const std::vector<std::string_view> words =
      Words(last == std::string_view::npos ? "" : history.substr(last + 7, 4096));
  const std::string_view tool = words.empty() ? "" : BaseName(words[0]);
  return CondaToolNamed(tool);
}

}  // namespace

bool IsPrefix(Tree& tree, const std::string& folder) {
  return tree.Find(folder + "/pyvenv.cfg") != nullptr || tree.IsFolder(folder + "/conda-meta");
}

Installation::Tool CondaToolNamed(std::string_view name) {
  if (name == "micromamba") return Installation::Tool::kMicromamba;
  return name == "mamba" ? Installation::Tool::kMamba : Installation::Tool::kConda;
}

StatusOr<Environment> ReadEnvironment(Tree& tree, const std::string& name,
                                      const Variables& variables) {
  ASSIGN_OR_RETURN(const std::string place, Locate(tree, name, variables));
  Environment environment;
  RETURN_IF_ERROR(FindInterpreter(tree, place, environment));
  const std::string& prefix = environment.prefix;
  environment.kind = IsPrefix(tree, prefix) ? EnvironmentKind::kConda : EnvironmentKind::kSystem;
  if (tree.Find(prefix + "/pyvenv.cfg") != nullptr) environment.kind = EnvironmentKind::kVenv;
  environment.conda_tool = CondaTool(tree.Text(prefix + "/conda-meta/history"));
  environment.host = ReadHost(tree, environment.python, variables);

  environment.system_installer = SystemInstaller(tree);
  if (const std::string choices = variables.Get("QT_QPA_PLATFORM"); !choices.empty())
    environment.qt_platform = Contains(choices, ";") ? "" : choices.substr(0, choices.find(':'));
  const std::vector<std::string> checkouts = FindSites(tree, variables, environment);
  std::set<std::string> libraries;
  for (const std::string& site : environment.sites) {
    FindLibraries(tree, site, kDeepest, std::ranges::count(checkouts, site) > 0, libraries);
  }
  for (size_t i = 0, count = environment.sites.size(); i < count; ++i) {
    for (const std::string& package : MappedPackages(tree, environment.sites[i])) {
      FindLibraries(tree, package, kDeepest, false, libraries);
      for (const Tree::Entry& entry : tree.List(std::string(DirName(package)))) {
        if (entry.name.starts_with(Cat(BaseName(package), '.')) && entry.name.ends_with(".so"))
          libraries.insert(JoinPath(DirName(package), entry.name));
      }
      if (std::ranges::count(environment.sites, DirName(package)) == 0)
        environment.sites.emplace_back(DirName(package));
    }
  }
  if (environment.kind != EnvironmentKind::kSystem)
    FindLibraries(tree, prefix + "/lib", 0, false, libraries);
  environment.packages = ReadPackageRecords(tree, environment);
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
  if (!place.ok() || !FindInterpreter(tree, *place, environment).ok()) return std::nullopt;
  return environment.version;
}

std::string PrefixAround(Tree& tree, const std::string& path) {
  for (std::string folder(DirName(path)); folder.size() > 1;
       folder = std::string(DirName(folder))) {
    const std::string_view name = BaseName(folder);
    if (IsPrefix(tree, folder)) return folder;
    const std::string interpreter = Cat(DirName(DirName(folder)), "/bin/", name);
    if (name.starts_with("python3") && !IsPrefix(tree, std::string(DirName(DirName(folder)))) &&
        tree.Find(interpreter) != nullptr)
      return interpreter;
  }
  return "";
}

}  // namespace symdb
