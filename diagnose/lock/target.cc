#include "diagnose/lock/target.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/utf8.h"
#include "installers/project/project_files.h"
#include "judge/environment/project.h"
#include "judge/system.h"

namespace symdb {
namespace {

constexpr uint64_t kOldestMinor = 6;
constexpr uint64_t kNewestMinor = 30;

// An explicit list is for one platform, which its addresses name.
StatusOr<Platform> PlatformOfLock(const Lock& lock, const LockOptions& asked, Platform own) {
  for (const LockedPackage& package : lock.packages) {
    if (lock.kind != Lock::Kind::kCondaList || package.files.empty()) continue;
    const std::string& subdir = package.files[0].info.subdir;
    const std::vector<Platform> platforms = ClaimedPlatforms(subdir);
    if (platforms.empty()) continue;
    const auto [os, arch] = platforms[0];
    if (asked.os.value_or(os) != os)
      return Invalid("the list is for ", subdir, ", not for ", Name(*asked.os));
    if (asked.arch.value_or(arch) != arch)
      return Invalid("the list is for ", subdir, ", not for ", Name(*asked.arch));
    return platforms[0];
  }
  return asked.PlatformOr(own);
}

LockTarget WithPython(LockTarget target, const PythonRequest& python) {
  target.python = python.version;
  target.python_micro = python.micro;
  return target;
}

// uv and pyenv take the first line that is no comment. Nothing if there is no file, or if it names
// no one series, as ">=3.10".
std::optional<PythonRequest> PinnedPython(Tree& disk, const std::string& folder) {
  for (const char* name : {".python-version", ".python-versions"}) {
    const std::string text = DecodeText(disk.Text(JoinPath(folder, name))).value_or("");
    for (const std::string_view line : Split(text, '\n')) {
      const std::vector<std::string_view> words = Words(line.substr(0, line.find('#')));
      if (words.empty()) continue;
      const StatusOr<PythonRequest> python = PythonRequest::Parse(words[0]);
      return python.ok() ? std::optional(*python) : std::nullopt;
    }
  }
  return std::nullopt;
}

// The Python that all its wheels are for, if they are for just one.
std::optional<PythonRequest> PythonOfWheels(const Lock& lock) {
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
  const StatusOr<PythonRequest> python = PythonRequest::Parse(*abis.begin());
  return python.ok() ? std::optional(*python) : std::nullopt;
}

StatusOr<PythonRequest> UsualPython(const Lock& lock, const LockTarget& target,
                                    const Deployment* deployment, Tree& disk,
                                    const std::string& folder, const Variables& variables) {
  using Choice = std::optional<PythonRequest>;
  const auto plain = [](std::optional<PythonVersion> version) {
    return version ? Choice(PythonRequest{*version}) : std::nullopt;
  };
  const std::function<Choice()> choices[] = {
      [&] { return plain(deployment != nullptr ? deployment->python : std::nullopt); },
      [&] { return plain(lock.python); },
      [&] { return PinnedPython(disk, folder); },
      [&] {
        const bool has_own = !ProjectEnvironment(disk, folder, variables).empty();
        return has_own ? plain(PythonOfEnvironment(disk, folder, variables)) : std::nullopt;
      },
      [&] { return PythonOfWheels(lock); },
      [&] { return plain(PythonOfEnvironment(disk, "", variables)); },
      [&] { return plain(PythonOfEnvironment(disk, "/usr/bin/python3", variables)); }};
  for (const std::function<Choice()>& choose : choices) {
    if (const Choice python = choose(); python && IsForTarget(lock, WithPython(target, *python)))
      return *python;
  }
  const bool has_bounds = !lock.python_marker.empty() || !lock.environments.empty();
  for (uint64_t minor = kOldestMinor; minor < kNewestMinor && has_bounds; ++minor) {
    const PythonRequest python{{3, minor}};
    if (IsForTarget(lock, WithPython(target, python))) return python;
  }
  return Invalid("nothing says which Python it is for: pass --python X.Y");
}

Status RefuseOtherTarget(const Lock& lock, const LockTarget& target) {
  if (!lock.variants.empty() && VariantFor(lock, target) == nullptr)
    return Invalid("its default environment has no packages for ", PlatformName(target.platform));
  if (IsForTarget(lock, target)) return OkStatus();
  const std::string python = target.python ? target.python->Text() : "";
  if (!IsForTarget({.python_marker = lock.python_marker}, target))
    return Invalid("it is for Python ", lock.requires_python, ", not for ", python);
  return Invalid("it is only for `", Join(lock.environments, "` or `"), "`, not for ",
                 python.empty() ? "" : Cat("Python ", python, " on "),
                 PlatformName(target.platform));
}

// A lock of conda packages has its Python among them.
Status TakeCondaPython(const Lock& lock, const LockTarget& target,
                       std::optional<PythonRequest>& python, Environment& environment) {
  if (std::ranges::count(lock.packages, Ecosystem::kConda, &LockedPackage::ecosystem) == 0)
    return OkStatus();
  ASSIGN_OR_RETURN(const std::vector<const LockedPackage*> packages, SelectPackages(lock, target));
  for (const LockedPackage* package : packages) {
    if (package->ecosystem != Ecosystem::kConda) continue;
    environment.kind = EnvironmentKind::kConda;
    if (package->name != "python") continue;
    if (package->build.ends_with("pypy"))
      return Invalid("it locks PyPy, which is not modelled: symdb judges only CPython");
    ASSIGN_OR_RETURN(PythonRequest locked, PythonRequest::Parse(package->version));
    if (python && python->version.minor != locked.version.minor)
      return Invalid("it locks Python ", locked.version.Text(), ", not ", python->version.Text());
    locked.free_threaded = package->build.ends_with('t');
    python = locked;
  }
  return OkStatus();
}

Status ChooseHost(const Lock& lock, const LockOptions& options, LocalSystem& local,
                  Environment& environment) {
  Host& host = environment.host;
  if (options.deployment) {
    host = options.deployment->host;
    environment.system_installer = options.deployment->installer;
    environment.is_in_image = options.deployment->is_image;
    return PlatformOfLock(lock, {.os = host.platform.os, .arch = host.platform.arch}, host.platform)
        .status();
  }
  ASSIGN_OR_RETURN(host.platform, PlatformOfLock(lock, options, local.host().platform));
  const Os os = host.platform.os;
  if (options.glibc_minor && os != Os::kLinux)
    return Invalid("--glibc is for Linux, not for ", ProperName(os));
  if (options.macos.is_known() && os != Os::kMacos)
    return Invalid("--macos is not for ", ProperName(os));
  if (os != Os::kLinux) {
    host.has_system_files = false;
    host.macos = options.macos;
    return OkStatus();
  }
  if (!options.glibc_minor && kOwnOs != Os::kLinux)
    return Invalid("nothing says which glibc that Linux has: pass --glibc, such as --glibc 2.28");
  host.glibc_minor = options.glibc_minor.value_or(local.host().glibc_minor);
  if (!options.glibc_minor) host.libc = local.host().libc;
  return OkStatus();
}

}  // namespace

StatusOr<CheckedTarget> TargetOfLock(const Lock& lock, const LockOptions& options,
                                     LocalSystem& local, const Variables& variables) {
  Tree disk = options.is_foreign ? Tree() : Tree::OnDisk("");
  const std::string path = NormalPath(PathFrom(variables.Get("PWD"), lock.path));
  Environment environment{.prefix = "/prefix"};
  const Host& host = environment.host;
  RETURN_IF_ERROR(ChooseHost(lock, options, local, environment));
  const bool has_cuda = !variables.Get("CONDA_OVERRIDE_CUDA").empty() ||
                        (host.platform.os == kOwnOs && local.CopyOf("libcuda.so.1") != nullptr);
  LockTarget target{
      .platform = host.platform, .glibc_minor = host.glibc_minor, .has_cuda = has_cuda};
  RETURN_IF_ERROR(RefuseOtherTarget(lock, target));

  std::optional<PythonRequest> python = options.python;
  RETURN_IF_ERROR(TakeCondaPython(lock, target, python, environment));
  if (!python) {
    ASSIGN_OR_RETURN(python, UsualPython(lock, target, options.deployment.get(), disk,
                                         std::string(DirName(path)), variables));
  }
  target = WithPython(target, *python);
  RETURN_IF_ERROR(RefuseOtherTarget(lock, target));
  environment.version = python->version;
  environment.free_threaded = python->free_threaded;
  ModelOf(host.platform.os).ImagineLayout(environment);
  const std::optional<Project> project =
      options.is_foreign ? std::nullopt : ProjectOfLock(lock, path);
  if (project) SetProject(disk, project->kind, project->file, variables, environment);
  return CheckedTarget{std::move(environment), target};
}

}  // namespace symdb
