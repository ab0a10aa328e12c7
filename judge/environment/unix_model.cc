#include "judge/environment/unix_model.h"

#include <algorithm>
#include "core/base/path.h"
#include "judge/environment/site_files.h"

namespace symdb {
namespace {

bool IsPypy(Tree& tree, const std::string& program) {
  const ObjectFile* file = tree.Object(program);
  const auto is_pypy = [](const std::string& name) { return name.starts_with("libpypy"); };
  return file != nullptr && std::ranges::any_of(file->binary().needed, is_pypy);
}

std::optional<Platform> PlatformOfWheelsIn(Tree& tree, const std::string& prefix) {
  for (const Tree::Entry& entry : tree.List(prefix + "/lib")) {
    if (!entry.name.starts_with("python3")) continue;
    if (const auto platform =
            PlatformOfWheels(tree, Cat(prefix, "/lib/", entry.name, "/site-packages")))
      return platform;
  }
  return std::nullopt;
}

}  // namespace

// A universal Python runs as whatever its wheels are for. A venv that was copied has only a link to
// its Python, so its wheels alone show its system.
std::optional<Arch> UnixModel::ArchOfEnvironment(Tree& tree, const std::string& place,
                                                 Platform usual) {
  const bool is_folder = tree.IsFolder(place);
  const std::string prefix(is_folder ? place : DirName(DirName(place)));
  std::string program = is_folder ? prefix + "/bin/python3" : place;
  if (is_folder && tree.Find(program) == nullptr) program.pop_back();
  const ObjectFile* file = tree.Object(program);
  if (file != nullptr && !file->refusal().IsForOtherSystem()) return std::nullopt;

  std::optional<Platform> wheels = PlatformOfWheelsIn(tree, prefix);
  if (wheels && wheels->os != usual.os) wheels.reset();
  if (file == nullptr) return wheels ? std::optional(wheels->arch) : std::nullopt;
  const Platform likely = wheels.value_or(usual);
  const Tree::ObjectPtr python = ObjectFile::Read(tree.DiskPath(program), likely);
  if (python->refusal().IsForOtherSystem()) return std::nullopt;
  return python->sound() ? python->binary().platform.arch : likely.arch;
}

std::vector<std::string> UnixModel::PythonsOnPath(const Variables& variables) const {
  const std::string folders = variables.Get("PATH") + ":/usr/local/bin:/usr/bin";
  std::vector<std::string> programs;
  for (const std::string_view folder : Split(folders, ':'))
    programs.push_back(JoinPath(folder, "python3"));
  return programs;
}

std::vector<std::string> UnixModel::LibraryFolders(const Environment& environment) const {
  return {environment.prefix + "/lib"};
}

Status UnixModel::FindInterpreter(Tree& tree, const std::string& place,
                                  Environment& environment) const {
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
  if (ReadPythonVersion(BaseName(program), environment)) {
    // conda's free-threaded interpreter has the plain name.
    const std::string library =
        Cat(DirName(DirName(program)), "/lib/python", environment.version.Text());
    if (tree.Find(library + "t/os.py") != nullptr && tree.Find(library + "/os.py") == nullptr)
      environment.free_threaded = true;
    return OkStatus();
  }
  for (const auto& [name, type] : tree.List(environment.prefix + "/lib")) {
    if (type == Tree::Type::kFolder && name.starts_with("python") &&
        ReadPythonVersion(name, environment))
      return OkStatus();
  }
  if (ReadPythonVersion(ConfigValue(config, "version"), environment) ||
      ReadPythonVersion(ConfigValue(config, "version_info"), environment))
    return OkStatus();
  return Invalid(place,
                 " is no Python environment: it has no bin/python, lib/python3.X or python.exe");
}

std::vector<std::string> UnixModel::FindSites(Tree& tree, const Variables& variables,
                                              Environment& environment) const {
  const std::string python = environment.PythonName();
  const auto add = [&](const std::string& folder) { AddSite(tree, folder, environment); };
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
  std::ranges::move(AddPthFolders(tree, environment), std::back_inserter(added));
  return added;
}

std::string UnixModel::SiteOfPrefix(const Environment& environment) const {
  return Cat(environment.prefix, "/lib/", environment.PythonName(), "/site-packages");
}

void UnixModel::ImagineLayout(Environment& environment) const {
  const std::string library = Cat(environment.prefix, "/lib/", environment.PythonName());
  environment.python = Cat(environment.prefix, "/bin/python", environment.version.Text());
  environment.sites = {library + "/site-packages"};
  if (environment.kind != EnvironmentKind::kConda) return;
  environment.sites.push_back(library + "/lib-dynload");
  // conda's python has the prefix's lib on its RPATH.
  environment.host.imagined_rpath = environment.prefix + "/lib";
}

std::vector<std::string> UnixModel::SuffixesFor(const Environment& environment,
                                                std::span<const std::string> platforms) {
  const uint64_t minor = environment.version.minor;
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

}  // namespace symdb
