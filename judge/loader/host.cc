#include "judge/loader/host.h"

#include <algorithm>
#include "core/base/path.h"
#include "core/os/ancestors.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"

namespace symdb {
namespace {

// `uv tool run` puts the environment that it has made for symdb first on PATH, with a Python.
void LeaveOutOwnEnvironment(Variables& variables) {
  const std::string path = variables.Get("PATH");
  const size_t end = path.find(kListSeparator);
  if (variables.Get("UV").empty() || end == std::string::npos) return;
  const std::string bin = path.substr(0, end);
  const std::string prefix(DirName(bin));
  if (Exists(Cat(bin, "/symdb", kProgramSuffix)) && Exists(prefix + "/pyvenv.cfg") &&
      RealPathOf(prefix) != RealPathOf(variables.Get("VIRTUAL_ENV")))
    variables.values["PATH"] = path.substr(end + 1);
}

bool IsKernel(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || !arguments[0].starts_with('/') ||
      !BaseName(arguments[0]).starts_with("python"))
    return false;
  const auto option = std::ranges::find(arguments, "-m");
  const bool has_module = option != arguments.end() && option + 1 != arguments.end();
  return has_module ? Contains(option[1], "kernel") || option[1] == "IPython"
                    : BaseName(arguments[1]).starts_with("ipython");
}

// `!symdb doctor` in a notebook means the kernel's environment, which often is not activated. Empty
// if there is no kernel, or if the line has activated another environment.
std::string PythonOfKernel(const Variables& variables) {
  constexpr size_t kMostBetween = 3;  // A shell, `uvx` and `uv`.
  for (const Ancestor& ancestor : Ancestors(kMostBetween + 1)) {
    if (!IsKernel(ancestor.arguments)) continue;
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
      const std::string value = variables.Get(name);
      if (!value.empty() && std::ranges::count(ancestor.variables, Cat(name, '=', value)) == 0)
        return "";
    }
    return ancestor.arguments[0];
  }
  return "";
}

}  // namespace

Variables Variables::Current() {
  Variables variables;
  for (const char* name : {"APPDATA",
                           "CONDA_PREFIX",
                           "CUDA_PATH",
                           "GLIBC_TUNABLES",
                           "LD_LIBRARY_PATH",
                           "LD_PRELOAD",
                           "MAMBA_ROOT_PREFIX",
                           "PATH",
                           "POETRY_CACHE_DIR",
                           "POETRY_VIRTUALENVS_PATH",
                           "PYENV_VERSION",
                           "PYTHONHOME",
                           "PYTHONNOUSERSITE",
                           "PYTHONPATH",
                           "PYTHONUSERBASE",
                           "QT_QPA_PLATFORM",
                           "SYMDB_ENV",
                           "SYSTEMROOT",
                           "UV",
                           "UV_PROJECT_ENVIRONMENT",
                           "VIRTUAL_ENV",
                           "LOCALAPPDATA",
                           "XDG_CACHE_HOME"}) {
    // The launcher sets the loader's variables aside, so that they cannot break symdb itself.
    const char* aside = std::getenv(Cat("SYMDB_SAVED_", name).c_str());
    if (const char* value = aside != nullptr ? aside : std::getenv(name))
      variables.values[name] = PortablePath(value);
  }
  variables.values["HOME"] = HomeFolder();
  variables.values["PWD"] = WorkingFolder();
  LeaveOutOwnEnvironment(variables);
  if (variables.Get("SYMDB_ENV").empty()) variables.values["SYMDB_ENV"] = PythonOfKernel(variables);
  return variables;
}

std::string Variables::Get(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

std::string Absolute(const Host& host, std::string_view path) {
  return PathFrom(host.working_folder, path);
}

}  // namespace symdb
