#include "judge/loader/host.h"

#include <algorithm>
#include <filesystem>
#include "core/base/path.h"
#include "core/os/ancestors.h"

namespace symdb {
namespace {

// `uv tool run` puts the environment that it has made for symdb first on PATH, with a Python.
void LeaveOutOwnEnvironment(Variables& variables) {
  const std::string path = variables.Get("PATH");
  const size_t colon = path.find(':');
  if (variables.Get("UV").empty() || colon == std::string::npos) return;
  const std::filesystem::path bin = path.substr(0, colon);
  std::error_code ignored;
  if (std::filesystem::exists(bin / "symdb", ignored) &&
      std::filesystem::exists(bin.parent_path() / "pyvenv.cfg", ignored) &&
      !std::filesystem::equivalent(bin.parent_path(), variables.Get("VIRTUAL_ENV"), ignored))
    variables.values["PATH"] = path.substr(colon + 1);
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
  for (const char* name : {"CONDA_PREFIX",
                           "GLIBC_TUNABLES",
                           "HOME",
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
                           "UV",
                           "UV_PROJECT_ENVIRONMENT",
                           "VIRTUAL_ENV",
                           "XDG_CACHE_HOME"}) {
    // The launcher sets the loader's variables aside, so that they cannot break symdb itself.
    const char* aside = std::getenv(Cat("SYMDB_SAVED_", name).c_str());
    if (const char* value = aside != nullptr ? aside : std::getenv(name))
      variables.values[name] = value;
  }
  std::error_code ignored;
  variables.values["PWD"] = std::filesystem::current_path(ignored);
  LeaveOutOwnEnvironment(variables);
  if (variables.Get("SYMDB_ENV").empty()) variables.values["SYMDB_ENV"] = PythonOfKernel(variables);
  return variables;
}

std::string Variables::Get(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

std::string Absolute(const Host& host, std::string_view path) {
  return path.starts_with('/') ? std::string(path) : JoinPath(host.working_folder, path);
}

}  // namespace symdb
