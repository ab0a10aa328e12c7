#include "diagnose/lock/target.h"

#include <algorithm>

#include "core/base/path.h"
#include "diagnose/environment/project.h"

namespace symdb {
namespace {

constexpr uint64_t kOldestMinor = 6;
constexpr uint64_t kNewestMinor = 30;

// An explicit list is for one platform, which its addresses name.
StatusOr<Arch> ArchOfLock(const Lock& lock, std::optional<Arch> asked, Arch own) {
  for (const LockedPackage& package : lock.packages) {
    if (lock.kind != Lock::Kind::kCondaList || package.files.empty()) continue;
    const std::string& subdir = package.files[0].info.subdir;
    const std::vector<Platform> platforms = ClaimedPlatforms(subdir);
    if (platforms.empty()) continue;
    if (platforms[0].os != Os::kLinux)
      return Invalid("check models the Linux loader only, and the list is for ", subdir);
    if (asked.value_or(platforms[0].arch) != platforms[0].arch)
      return Invalid("the list is for ", subdir, ", not for ", Name(*asked));
    return platforms[0].arch;
  }
  return asked.value_or(own);
}

bool LockAllows(const Lock& lock, PythonVersion python) {
  return SupportsPython({.tags = {"py3-none-any"}, .requires_python = lock.requires_python},
                        python.major, python.minor);
}

// The Python that all its wheels are for, if they are for just one.
std::optional<PythonVersion> PythonOfWheels(const Lock& lock) {
  std::set<std::string_view> abis;
  for (const LockedPackage& package : lock.packages) {
    for (const LockedFile& file : package.files) {
      for (const std::string& tag : file.info.tags) {
        if (const std::string_view abi = Split(tag, '-')[1]; abi.starts_with("cp"))
          abis.insert(abi);
      }
    }
  }
  if (abis.size() != 1) return std::nullopt;
  const StatusOr<PythonVersion> python = PythonVersion::Parse(*abis.begin());
  return python.ok() ? std::optional(*python) : std::nullopt;
}

StatusOr<PythonVersion> UsualPython(const Lock& lock, Tree& disk, const std::string& folder,
                                    const Variables& variables) {
  using Choice = std::optional<PythonVersion>;
  const std::function<Choice()> choices[] = {
      [&] { return lock.python; },
      [&] {
        const StatusOr<PythonVersion> pinned =
            PythonVersion::Parse(disk.Text(JoinPath(folder, ".python-version")));
        return pinned.ok() ? Choice(*pinned) : std::nullopt;
      },
      [&] {
        const bool has_own = !ProjectEnvironment(disk, folder, variables).empty();
        return has_own ? PythonOfEnvironment(disk, folder, variables) : std::nullopt;
      },
      [&] { return PythonOfWheels(lock); },
      [&] { return PythonOfEnvironment(disk, "", variables); },
      [&] { return PythonOfEnvironment(disk, "/usr/bin/python3", variables); }};
  for (const std::function<Choice()>& choose : choices) {
    if (const Choice python = choose(); python && LockAllows(lock, *python)) return *python;
  }
  for (uint64_t minor = kOldestMinor; minor < kNewestMinor && !lock.requires_python.empty();
       ++minor) {
    if (LockAllows(lock, {3, minor})) return PythonVersion{3, minor};
  }
  return Invalid("nothing says which Python it is for: pass --python X.Y");
}

Status ChoosePython(const Lock& lock, std::optional<PythonVersion> asked, Tree& disk,
                    const std::string& folder, const Variables& variables, Environment& target) {
  const std::vector<const LockedPackage*> packages = lock.PackagesFor({target.host.platform});
  if (packages.empty() && lock.kind == Lock::Kind::kPixi)
    return Invalid("its default environment has no packages for ",
                   PlatformName(target.host.platform));
  for (const LockedPackage* package : packages) {
    if (package->ecosystem != Ecosystem::kConda) continue;
    target.kind = EnvironmentKind::kConda;
    if (package->name != "python") continue;
    ASSIGN_OR_RETURN(const PythonVersion locked,
                     PythonVersion::Parse(package->version.substr(0, package->version.rfind('.'))));
    if (asked && asked->minor != locked.minor)
      return Invalid("it locks Python ", locked.Text(), ", not ", asked->Text());
    asked = locked;
    target.free_threaded = package->build.ends_with('t');
  }
  if (asked && !LockAllows(lock, *asked))
    return Invalid("it is for Python ", lock.requires_python, ", not for ", asked->Text());
  ASSIGN_OR_RETURN(target.version, asked ? *asked : UsualPython(lock, disk, folder, variables));
  return OkStatus();
}

void ChooseProject(const Lock& lock, Tree& disk, const std::string& path,
                   const Variables& variables, Environment& target) {
  const std::string manifest = JoinPath(DirName(path), "pyproject.toml");
  const auto set = [&](Project::Kind kind, const std::string& file) {
    SetProject(disk, kind, file, variables, target);
  };
  const std::string pixi = JoinPath(DirName(path), "pixi.toml");
  const std::string input = path.substr(0, path.rfind('.')) + ".in";
  if (lock.kind == Lock::Kind::kUv) set(Project::Kind::kUv, manifest);
  if (lock.kind == Lock::Kind::kPoetry) set(Project::Kind::kPoetry, manifest);
  if (lock.kind == Lock::Kind::kPdm) set(Project::Kind::kPdm, manifest);
  if (lock.kind == Lock::Kind::kPixi)
    set(Project::Kind::kPixi,
        disk.Find(pixi) == nullptr && disk.Find(manifest) != nullptr ? manifest : pixi);
  if (lock.kind == Lock::Kind::kRequirements && lock.path != "-")
    set(Project::Kind::kRequirementsFile, disk.Find(input) != nullptr ? input : path);
}

}  // namespace

StatusOr<Environment> TargetOfLock(const Lock& lock, const LockOptions& options,
                                   LocalPlatform& local, const Variables& variables) {
  Tree disk = options.is_foreign ? Tree() : Tree::OnDisk("");
  const std::string path = NormalPath(
      lock.path.starts_with('/') ? lock.path : JoinPath(variables.Get("PWD"), lock.path));
  Environment target{.prefix = "/prefix"};
  ASSIGN_OR_RETURN(target.host.platform.arch,
                   ArchOfLock(lock, options.arch, local.host().platform.arch));
  target.host.glibc_minor = options.glibc_minor.value_or(local.host().glibc_minor);
  if (!options.glibc_minor) target.host.libc = local.host().libc;
  RETURN_IF_ERROR(
      ChoosePython(lock, options.python, disk, std::string(DirName(path)), variables, target));
  target.python = Cat(target.prefix, "/bin/python", target.version.Text());
  target.sites = {Cat(target.prefix, "/lib/", target.PythonName(), "/site-packages")};
  if (target.kind == EnvironmentKind::kConda)
    target.sites.push_back(Cat(target.prefix, "/lib/", target.PythonName(), "/lib-dynload"));
  if (!options.is_foreign) ChooseProject(lock, disk, path, variables, target);
  return target;
}

}  // namespace symdb
