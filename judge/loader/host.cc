#include "judge/loader/host.h"

#include <filesystem>
#include "core/base/path.h"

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

}  // namespace

Variables Variables::Current() {
  Variables variables;
  for (const char* name :
       {"CONDA_PREFIX", "GLIBC_TUNABLES", "HOME", "LD_LIBRARY_PATH", "LD_PRELOAD",
        "MAMBA_ROOT_PREFIX", "PATH", "POETRY_CACHE_DIR", "POETRY_VIRTUALENVS_PATH", "PYENV_VERSION",
        "PYTHONNOUSERSITE", "PYTHONPATH", "PYTHONUSERBASE", "QT_QPA_PLATFORM", "UV",
        "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "XDG_CACHE_HOME"}) {
    // The launcher sets the loader's variables aside, so that they cannot break symdb itself.
    const char* aside = std::getenv(Cat("SYMDB_SAVED_", name).c_str());
    if (const char* value = aside != nullptr ? aside : std::getenv(name))
      variables.values[name] = value;
  }
  std::error_code ignored;
  variables.values["PWD"] = std::filesystem::current_path(ignored);
  LeaveOutOwnEnvironment(variables);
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
