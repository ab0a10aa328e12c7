#include "judge/environment/locate.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/packaging/artifact_info.h"
#include "judge/environment/environment.h"
#include "judge/environment/project.h"
#include "judge/environment/site_files.h"

namespace symdb {
namespace {

// `uv run --with symdb` lays a passing environment over the user's. A fix belongs in the one below,
// unless the passing one has other packages too.
std::string WithoutOwnLayer(Tree& tree, const std::string& prefix) {
  const std::string below =
      PortablePath(ConfigValue(tree.Text(prefix + "/pyvenv.cfg"), "extends-environment"));
  if (below.empty()) return prefix;
  const auto is_of_other_package = [](const Tree::Entry& entry) {
    return entry.name.ends_with(".dist-info") && !entry.name.starts_with("symdb-");
  };
  std::vector<std::string> sites = {prefix + "/Lib/site-packages"};
  for (const Tree::Entry& python : tree.List(prefix + "/lib"))
    sites.push_back(Cat(prefix, "/lib/", python.name, "/site-packages"));
  for (const std::string& site : sites) {
    for (const PthEntry& entry : ReadPthFiles(tree, site)) {
      if (!IsUnder(entry.folder, below) &&
          std::ranges::any_of(tree.List(entry.folder), is_of_other_package))
        return prefix;
    }
  }
  return below;
}

// The versions that pyenv tries in turn, parted by spaces.
std::string PyenvChoices(Tree& tree, const std::string& root, const Variables& variables) {
  if (const std::string named = variables.Get("PYENV_VERSION"); !named.empty())
    return ReplaceAll(named, ":", " ");
  std::string file = root + "/version";
  for (std::string folder = variables.Get("PWD"); folder.size() > 1;
       folder = std::string(DirName(folder))) {
    if (tree.Find(folder + "/.python-version") == nullptr) continue;
    file = folder + "/.python-version";
    break;
  }
  std::string choices;
  const std::string text = tree.Text(file);
  for (const std::string_view line : Split(text, '\n'))
    Append(choices, line.substr(0, line.find('#')), ' ');
  return choices;
}

// "3.11" stands for the latest 3.11.N. Empty if none is installed.
std::string PyenvVersionFolder(Tree& tree, const std::string& root, std::string_view version) {
  ConsumePrefix(version, "python-");
  std::string latest;
  for (const Tree::Entry& entry : tree.List(root + "/versions")) {
    if (entry.name == version) return Cat(root, "/versions/", version);
    const bool in_series =
        entry.name.starts_with(Cat(version, '.')) &&
        entry.name.find_first_not_of("0123456789.", version.size()) == std::string::npos;
    if (in_series && (latest.empty() || CompareVersions(Ecosystem::kWheel, entry.name, latest) > 0))
      latest = entry.name;
  }
  return latest.empty() ? "" : Cat(root, "/versions/", latest);
}

// What a shim of pyenv's would run: empty for the next on PATH. Any other program stays as it is,
// and so does a shim whose version is not installed.
std::string BehindShim(Tree& tree, const std::string& program, const Variables& variables) {
  const std::string root(DirName(DirName(program)));
  if (BaseName(DirName(program)) != "shims" || !tree.IsFolder(root + "/versions")) return program;
  const std::string choices = PyenvChoices(tree, root, variables);
  for (const std::string_view version : Words(choices)) {
    if (version == "system") return "";
    const std::string folder = PyenvVersionFolder(tree, root, version);
    std::string real = Cat(folder, "/bin/", BaseName(program));
    if (!folder.empty() && tree.Find(real) != nullptr) return real;
  }
  return Trim(choices).empty() ? "" : program;
}

// Windows has a python.exe on PATH even where none is installed. It opens the Microsoft Store.
bool IsOnlyLinkToStore(Tree& tree, const std::string& program) {
  const std::string folder(DirName(program));
  const auto is_of_python = [](const Tree::Entry& entry) {
    return entry.name.starts_with("PythonSoftwareFoundation.");
  };
  return BaseName(folder) == "WindowsApps" && std::ranges::none_of(tree.List(folder), is_of_python);
}

StatusOr<std::string> PythonOnPath(Tree& tree, const Variables& variables) {
  for (const std::string& program : ModelOf(tree.os()).PythonsOnPath(variables)) {
    if (tree.Find(program) == nullptr || IsOnlyLinkToStore(tree, program)) continue;
    if (std::string real = BehindShim(tree, program, variables); !real.empty()) return real;
  }
  return Invalid("no environment is active and there is no Python on PATH: name one");
}

// In uv's order. conda's base is active in most shells, so a project's environment comes before it.
std::string ActiveEnvironment(Tree& tree, const Variables& variables) {
  if (const std::string own = variables.Get("SYMDB_ENV"); !own.empty()) {
    const std::string prefix(DirName(DirName(own)));
    const std::string below = WithoutOwnLayer(tree, prefix);
    return below == prefix ? own : below;
  }
  const std::string conda = variables.Get("CONDA_PREFIX");
  if (!variables.Get("VIRTUAL_ENV").empty())
    return WithoutOwnLayer(tree, variables.Get("VIRTUAL_ENV"));
  if (!conda.empty() && !tree.IsFolder(conda + "/condabin")) return conda;
  for (std::string folder = variables.Get("PWD"); folder.size() > 1;
       folder = std::string(DirName(folder))) {
    const std::string prefix = ProjectEnvironment(tree, folder, variables);
    if (!prefix.empty()) return prefix;
  }
  return conda;
}

}  // namespace

StatusOr<std::string> Locate(Tree& tree, const std::string& name, const Variables& variables) {
  if (name.empty()) {
    const std::string active = ActiveEnvironment(tree, variables);
    return active.empty() ? PythonOnPath(tree, variables) : Locate(tree, active, variables);
  }
  const std::string path = NormalPath(PathFrom(variables.Get("PWD"), name));
  if (const std::string own = ProjectEnvironment(tree, path, variables);
      !own.empty() && !IsPrefix(tree, path))
    return own;
  if (tree.Find(path) != nullptr || IsPrefix(tree, std::string(DirName(DirName(path))))) {
    const std::string real = BehindShim(tree, path, variables);
    return real.empty() ? PythonOnPath(tree, variables) : real;
  }
  const std::string known =
      Cat(variables.Get("MAMBA_ROOT_PREFIX"), "/envs/", name, '\n',
          PortablePath(tree.Text(variables.Get("HOME") + "/.conda/environments.txt")));
  for (const std::string_view line : Split(known, '\n')) {
    if (BaseName(Trim(line)) == name && tree.IsFolder(std::string(Trim(line))))
      return std::string(Trim(line));
  }
  return Invalid("there is no environment, interpreter or report at ", name);
}

}  // namespace symdb
