#include "judge/linux/layout.h"

#include <algorithm>
#include "core/base/path.h"
#include "judge/environment/site_files.h"

namespace symdb::linux_layout {
namespace {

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

bool IsPypy(Tree& tree, const std::string& program) {
  const ObjectFile* file = tree.Object(program);
  const auto is_pypy = [](const std::string& name) { return name.starts_with("libpypy"); };
  return file != nullptr && std::ranges::any_of(file->binary().needed, is_pypy);
}

}  // namespace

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
  if (IsPypy(tree, program))
    return Invalid(place, " has PyPy, which is not modelled: symdb judges only CPython");
  if (ReadVersion(BaseName(program), environment)) {
    // conda's free-threaded interpreter has the plain name.
    const std::string library =
        Cat(DirName(DirName(program)), "/lib/python", environment.version.Text());
    if (tree.Find(library + "t/os.py") != nullptr && tree.Find(library + "/os.py") == nullptr)
      environment.free_threaded = true;
    return OkStatus();
  }
  for (const auto& [name, type] : tree.List(environment.prefix + "/lib")) {
    if (type == Tree::Type::kFolder && name.starts_with("python") && ReadVersion(name, environment))
      return OkStatus();
  }
  if (ReadVersion(ConfigValue(config, "version"), environment) ||
      ReadVersion(ConfigValue(config, "version_info"), environment))
    return OkStatus();
  return Invalid(place,
                 " is no Linux Python environment: it has neither bin/python nor lib/python3.X");
}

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

Installer InstallerOfSystem(Tree& tree) {
  if (tree.IsFolder("/etc/apt")) return Installer::kApt;
  if (tree.IsFolder("/etc/dnf") || tree.IsFolder("/etc/yum.repos.d")) return Installer::kDnf;
  return tree.IsFolder("/etc/apk") ? Installer::kApk : Installer::kUnknown;
}

void ImagineLayout(Environment& environment) {
  const std::string library = Cat(environment.prefix, "/lib/", environment.PythonName());
  environment.python = Cat(environment.prefix, "/bin/python", environment.version.Text());
  environment.sites = {library + "/site-packages"};
  if (environment.kind != EnvironmentKind::kConda) return;
  environment.sites.push_back(library + "/lib-dynload");
  // conda's python has the prefix's lib on its RPATH.
  environment.host.imagined_rpath = environment.prefix + "/lib";
}

std::vector<std::string> ModuleSuffixes(const Environment& environment) {
  const uint64_t minor = environment.version.minor;
  std::vector<std::string> platforms = {
      Cat('-', Name(environment.host.platform.arch), "-linux-gnu")};
  // Before 3.11, Python on musl also said "gnu".
  if (environment.host.libc == Libc::kMusl)
    platforms.push_back(ReplaceAll(platforms[0], "gnu", "musl"));
  std::vector<std::string> suffixes;
  const auto add_for_platform = [&](const std::string& tag) {
    for (const std::string& platform : platforms)
      suffixes.push_back(Cat('.', tag, platform, ".so"));
  };
  add_for_platform(Cat(environment.ModuleTagStart(), minor < 8 ? "m" : ""));
  // PEP 803 added abi3t in 3.15, and since then a free-threaded Python passes over abi3.
  const bool has_abi3t = minor >= 15;
  if (has_abi3t && !environment.free_threaded) add_for_platform("abi3");
  if (!has_abi3t || !environment.free_threaded) suffixes.emplace_back(".abi3.so");
  if (has_abi3t) {
    add_for_platform("abi3t");
    suffixes.emplace_back(".abi3t.so");
  }
  suffixes.emplace_back(".so");
  return suffixes;
}

}  // namespace symdb::linux_layout
