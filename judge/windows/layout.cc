#include "judge/windows/layout.h"

#include <algorithm>

#include "core/base/path.h"
#include "judge/environment/site_files.h"
#include "judge/windows/loader.h"

namespace symdb::windows {
namespace {

// `relative` may have backslashes, and letters in the wrong case.
std::string Below(Tree& tree, std::string folder, std::string_view relative) {
  const std::string plain = ReplaceAll(relative, "\\", "/");
  for (const std::string_view name : Split(plain, '/')) {
    if (!name.empty()) folder = tree.PathIgnoringCase(folder, name);
  }
  return folder;
}

// Empty if no folder above the path holds Windows.
std::string DriveOf(Tree& tree, std::string path) {
  while (path.size() > 1) {
    path = std::string(DirName(path));
    if (tree.IsFolder(Below(tree, path, "Windows/System32"))) return path;
  }
  return "";
}

std::string PrefixOf(Tree& tree, const std::string& place) {
  if (tree.IsFolder(place)) return tree.RealPath(place);
  const std::string folder = tree.RealPath(std::string(DirName(place)));
  return Lower(BaseName(folder)) == "scripts" ? std::string(DirName(folder)) : folder;
}

std::string InterpreterIn(Tree& tree, const std::string& prefix) {
  const std::string own = Below(tree, prefix, "python.exe");
  return tree.Find(own) != nullptr ? own : Below(tree, prefix, "Scripts/python.exe");
}

// The folder of the Python that really runs. Empty for a venv whose base is not there.
std::string BaseOf(Tree& tree, const std::string& prefix) {
  if (tree.Find(Below(tree, prefix, "python.exe")) != nullptr) return prefix;
  const std::string home = ConfigValue(tree.Text(prefix + "/pyvenv.cfg"), "home");
  if (const std::string own = PortablePath(home); !VolumeOf(own).empty() && tree.IsFolder(own))
    return tree.Find(Below(tree, own, "python.exe")) != nullptr ? tree.RealPath(own) : "";
  if (home.size() < 3 || home[1] != ':') return "";
  // Wine's Z: is this machine's root.
  for (const std::string& drive : {DriveOf(tree, prefix), std::string("/")}) {
    const std::string base = drive.empty() ? "" : Below(tree, drive, home.substr(2));
    if (!base.empty() && tree.Find(Below(tree, base, "python.exe")) != nullptr) return base;
  }
  return "";
}

// By pyvenv.cfg, or by a name such as python311.dll.
bool FindVersion(Tree& tree, const std::string& prefix, Environment& environment) {
  const std::string config = tree.Text(prefix + "/pyvenv.cfg");
  if (ReadPythonVersion(ConfigValue(config, "version"), environment) ||
      ReadPythonVersion(ConfigValue(config, "version_info"), environment)) {
    environment.free_threaded = ConfigValue(config, "executable").ends_with("t.exe") ||
                                Contains(ConfigValue(config, "home"), "freethreaded");
    return true;
  }
  for (const Tree::Entry& entry : tree.List(prefix)) {
    if (!ReadPythonVersion(LibpythonVersion(entry.name), environment)) continue;
    environment.free_threaded = Lower(entry.name).ends_with("t.dll");
    return true;
  }
  return false;
}

std::string PythonLibraryOf(const Environment& environment) {
  return environment.version.minor == 0 ? "" : environment.PythonDllName();
}

// conda's Python adds them as it starts, also if the environment is not activated.
std::vector<std::string> CondaFolders(const std::string& prefix) {
  return {prefix + "/Library/mingw-w64/bin", prefix + "/Library/usr/bin", prefix + "/bin",
          prefix + "/Scripts", prefix + "/Library/bin"};
}

std::vector<std::string> CudaFolders(Tree& tree, const std::string& drive,
                                     const std::string& named) {
  if (tree.IsFolder(named)) return {named + "/bin", named + "/bin/x64"};
  if (drive.empty()) return {std::string(kUnseenCudaFolder)};
  const std::string toolkits =
      Below(tree, drive, "Program Files/NVIDIA GPU Computing Toolkit/CUDA");
  std::vector<std::string> folders;
  for (const Tree::Entry& release : tree.List(toolkits)) {
    for (const char* bin : {"/bin", "/bin/x64"})
      folders.push_back(Cat(toolkits, '/', release.name, bin));
  }
  return folders;
}

// Where `pip install --user` puts packages. Empty if Python does not look there.
std::string UserSite(const Variables& variables, const Environment& environment) {
  std::string base = variables.Get("PYTHONUSERBASE");
  if (base.empty() && !variables.Get("APPDATA").empty())
    base = variables.Get("APPDATA") + "/Python";
  if (base.empty() || !variables.Get("PYTHONNOUSERSITE").empty()) return "";
  return Cat(base, "/Python3", environment.version.minor, environment.free_threaded ? "t" : "",
             "/site-packages");
}

// Nothing for a file that is not there, or is no program of Windows.
StatusOr<std::optional<Arch>> ArchOfProgram(Tree& tree, const std::string& path) {
  const std::string on_disk = tree.DiskPath(path);
  if (on_disk.empty() || !Lower(path).ends_with(".exe")) return std::nullopt;
  const Tree::ObjectPtr file = ObjectFile::Read(on_disk, {Os::kWindows});
  if (file->sound()) return file->binary().platform.arch;
  if (file->refusal().IsForOtherArch())
    return Invalid(path,
                   " is a 32-bit Python, which is not modelled: `symdb explain` reads its errors");
  return std::nullopt;
}

}  // namespace

StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) {
  if (!tree.IsFolder(place)) return ArchOfProgram(tree, place);
  // Under WSL, a folder may have been made into an environment by both systems.
  if (tree.Find(place + "/bin/python") != nullptr) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<Arch> arch, ArchOfProgram(tree, InterpreterIn(tree, place)));
  if (arch) return arch;
  const std::optional<Platform> wheels =
      PlatformOfWheels(tree, Below(tree, place, "Lib/site-packages"));
  return wheels && wheels->os == Os::kWindows ? std::optional(wheels->arch) : std::nullopt;
}

Status FindInterpreter(Tree& tree, const std::string& place, Environment& environment) {
  environment.prefix = PrefixOf(tree, place);
  environment.python = InterpreterIn(tree, environment.prefix);
  if (Contains(environment.prefix, "/WindowsApps"))
    return Invalid(place,
                   " is the Microsoft Store's Python, whose own files are out of reach: make a "
                   "venv of it with `python -m venv .venv`");
  RETURN_IF_ERROR(ArchOfProgram(tree, environment.python).status());
  if (!FindVersion(tree, environment.prefix, environment))
    return Invalid(place,
                   " has neither a pyvenv.cfg nor a python3X.dll that says which Python it is");
  constexpr uint64_t kFirstToIgnorePath = 8;
  if (environment.version.minor < kFirstToIgnorePath) {
    return Invalid(place, " has Python ", environment.version.Text(),
                   ", which looks for DLLs on PATH: symdb models Windows from Python 3.8 on");
  }
  return OkStatus();
}

Host ReadHost(Tree& tree, const std::string& program, const Variables& variables) {
  const std::string prefix = PrefixOf(tree, program);
  const std::optional<Arch> arch = ArchOfProgram(tree, program).value_or(std::nullopt);
  Host host{.platform = {Os::kWindows, arch.value_or(kOwnArch)}, .drive = DriveOf(tree, prefix)};
  std::string windows = host.drive.empty() ? "" : Below(tree, host.drive, "Windows");
  if (tree.IsFolder(variables.Get("SYSTEMROOT"))) {
    windows = tree.RealPath(variables.Get("SYSTEMROOT"));
    host.drive = DirName(windows);
    host.working_folder = variables.Get("PWD");
  }
  host.has_system_files = !windows.empty();
  if (host.has_system_files) host.default_folders = {Below(tree, windows, "System32")};
  host.cuda_folders = CudaFolders(tree, host.drive, variables.Get("CUDA_PATH"));
  if (Environment versioned; FindVersion(tree, prefix, versioned))
    host.python_library = PythonLibraryOf(versioned);
  const std::string base = BaseOf(tree, prefix);
  if (base.empty()) return host;
  host.program = Below(tree, base, "python.exe");
  if (tree.IsFolder(base + "/conda-meta")) host.added_folders = CondaFolders(base);
  return host;
}

std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                   Environment& environment) {
  const std::string python_path = variables.Get("PYTHONPATH");
  for (const std::string_view folder : Split(python_path, ';')) {
    if (!python_path.empty())
      AddSite(tree, Absolute(environment.host, PortablePath(folder)), environment);
  }
  std::vector<std::string> checkouts = environment.sites;
  environment.python_path_sites = checkouts.size();
  const std::string base = BaseOf(tree, environment.prefix);
  if (!base.empty()) AddSite(tree, Below(tree, base, "DLLs"), environment);

  const bool is_venv = environment.kind == EnvironmentKind::kVenv;
  if (is_venv) AddSite(tree, Below(tree, environment.prefix, "Lib/site-packages"), environment);
  const std::string config = tree.Text(environment.prefix + "/pyvenv.cfg");
  if (!is_venv || ConfigValue(config, "include-system-site-packages") == "true") {
    AddSite(tree, UserSite(variables, environment), environment);
    const std::string& shared = is_venv ? base : environment.prefix;
    if (!shared.empty()) AddSite(tree, Below(tree, shared, "Lib/site-packages"), environment);
  }
  std::ranges::move(AddPthFolders(tree, environment), std::back_inserter(checkouts));
  return checkouts;
}

std::string SiteOfPrefix(const Environment& environment) {
  return environment.prefix + "/Lib/site-packages";
}

std::vector<std::string> LibraryFolders(const Environment& environment) {
  std::vector<std::string> folders = CondaFolders(environment.prefix);
  folders.push_back(environment.prefix);
  return folders;
}

std::string PathForCommand(const Environment& environment, const std::string& path) {
  const std::string& drive = environment.host.drive;
  std::string named = path;
  if (!VolumeOf(path).empty()) return SystemPath(path);
  if (path == drive || IsUnder(path, drive)) {
    named = Cat("C:", path.substr(drive == "/" ? 0 : drive.size()));
  } else if (IsUnder(path, DirName(environment.prefix))) {
    named = Cat("./", BaseName(environment.prefix), path.substr(environment.prefix.size()));
  }
  return ReplaceAll(named, "/", "\\");
}

void ImagineLayout(Environment& environment) {
  const bool is_conda = environment.kind == EnvironmentKind::kConda;
  Host& host = environment.host;
  environment.python = environment.prefix + (is_conda ? "/python.exe" : "/Scripts/python.exe");
  environment.sites = {SiteOfPrefix(environment)};
  host.python_library = PythonLibraryOf(environment);
  host.cuda_folders = {std::string(kUnseenCudaFolder)};
  if (!is_conda) return;
  host.program = environment.python;
  host.added_folders = CondaFolders(environment.prefix);
}

std::vector<std::string> ModuleSuffixes(const Environment& environment) {
  const std::string_view arch = environment.host.platform.arch == Arch::kX86 ? "amd64" : "arm64";
  return {Cat(".cp3", environment.version.minor, environment.free_threaded ? "t" : "", "-win_",
              arch, ".pyd"),
          ".pyd"};
}

}  // namespace symdb::windows
