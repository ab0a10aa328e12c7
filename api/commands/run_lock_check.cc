#include "api/commands/run_lock_check.h"

#include <algorithm>

#include "diagnose/lock/check_lock.h"
#include "diagnose/pick/pairs.h"
#include "fetch/fetch.h"

namespace symdb {
namespace {

StatusOr<Deployment> DeploymentOf(const Call& call) {
  const Arguments& given = call.arguments;
  if (given.Has("root") && given.Has("image")) return Invalid("give --root or --image, not both");
  const std::string option = given.Has("root") ? "root" : "image";
  if (given.Has("glibc")) return Invalid("give --glibc or --", option, ", not both");
  if (call.filter.os.value_or(Os::kLinux) != Os::kLinux || given.Has("macos"))
    return Invalid("--", option, " is for a Linux system");
  ASSIGN_OR_RETURN(Deployment deployment,
                   given.Has("root") ? DeploymentInFolder(given.Value("root"))
                                     : DeploymentInImage(given.Value("image"), call.filter.arch));
  const Arch arch = deployment.host.platform.arch;
  if (call.filter.arch.value_or(arch) != arch)
    return Invalid(given.Value(option), " is for ", Name(arch), ", and not for ",
                   Name(*call.filter.arch));
  return deployment;
}

bool LeavesFileToInstaller(const LockedPackage& package) {
  return package.ecosystem == Ecosystem::kWheel && package.files.empty() && !package.lists_files;
}

// Of the files that the pin allows, makes the one that pip would take the package's own.
void PinBestFile(std::span<const ListedFile> files, const InstallTarget& target,
                 LockedPackage& package) {
  const std::optional<Requirement> pin = Requirement::Parse(Ecosystem::kWheel, package.Pin());
  const ListedFile* best = nullptr;
  for (const ListedFile& file : files) {
    if (!pin || file.info.name != package.name || !pin->Allows(file.info) ||
        !target.Takes(file.info, {}))
      continue;
    const int order =
        best == nullptr ? 1
                        : CompareVersions(Ecosystem::kWheel, file.info.version, best->info.version);
    if (order > 0 || (order == 0 && target.Prefers(file.info, best->info))) best = &file;
  }
  if (best == nullptr) return;
  package.version = best->info.version;
  package.files = {{best->info, best->url}};
}

// "ext==1.0" takes the 1.0+cu1 of a folder of links before the 1.0 of any index.
void PinLocalVersions(Sources& sources, const InstallTarget& target, Lock& lock) {
  for (LockedPackage& package : lock.packages) {
    if (!LeavesFileToInstaller(package) || !package.hashes.empty()) continue;
    std::vector<ListedFile> files = sources.wheels().LocalFilesOf(package.name);
    std::erase_if(files, [](const ListedFile& file) { return !Contains(file.info.version, "+"); });
    PinBestFile(files, target, package);
  }
}

PackageList UnindexedOf(const Call& call, std::span<const LockedBuild> builds) {
  PackageList list;
  for (const LockedBuild& locked : builds) {
    if (locked.state == LockedBuild::State::kIndexed ||
        locked.state == LockedBuild::State::kUnbuilt)
      continue;
    AskForBuild(call, locked, list);
  }
  return list;
}

}  // namespace

StatusOr<LockOptions> LockOptionsOf(const Call& call) {
  constexpr uint64_t kLatestGlibc = 999;
  LockOptions options{.os = call.filter.os, .arch = call.filter.arch};
  if (call.arguments.Has("macos")) {
    constexpr OsRelease kOldestMacos{10, 9};
    const std::string release = call.arguments.Value("macos");
    options.macos = OsRelease::Parse(release);
    if (options.macos < kOldestMacos ||
        release.find_first_not_of("0123456789.") != std::string::npos)
      return Invalid("--macos takes a version such as 14 or 10.15, not '", release, "'");
  }
  if (call.arguments.Has("python")) {
    ASSIGN_OR_RETURN(options.python, PythonRequest::Parse(call.arguments.Value("python")));
  }
  if (call.arguments.Has("root") || call.arguments.Has("image")) {
    ASSIGN_OR_RETURN(Deployment deployment, DeploymentOf(call));
    options.deployment = std::make_shared<Deployment>(std::move(deployment));
  }
  if (!call.arguments.Has("glibc")) return options;
  const std::string given = call.arguments.Value("glibc");
  options.glibc_minor = given.starts_with("2.") ? ParseUnsigned(given.substr(2)) : std::nullopt;
  if (options.glibc_minor.value_or(0) == 0 || options.glibc_minor > kLatestGlibc)
    return Invalid("--glibc takes a version such as 2.28, not '", given, "'");
  return options;
}

MatchSources MatchOf(Sources& sources) {
  return [&sources](std::span<const ArtifactPtr> builds) {
    return builds[0]->ecosystem == Ecosystem::kConda ? sources.conda().Match(builds)
                                                     : sources.wheels().Match(builds);
  };
}

void AskForBuild(const Call& call, const LockedBuild& locked, PackageList& list) {
  const LockedPackage& package = *locked.package;
  const std::span<const LockedFile> files(locked.file, locked.file != nullptr ? 1 : 0);
  AskFor(package, files, !NamesSources(call.arguments, package.ecosystem), list);
  if (!package.hashes.empty()) list.hashes[package.name] = package.hashes;
  if (locked.file != nullptr && !locked.file->info.sha256.empty())
    list.hashes[package.name] = {locked.file->info.sha256};
}

StatusOr<Diagnosis> CheckList(Call& call, const PackageList& read, const std::string& path,
                              LockOptions options) {
  ASSIGN_OR_RETURN(Lock lock, LockOf(read, path));
  options.is_foreign = read.is_foreign;
  LocalSystem local = options.MakeSystem();
  const StatusOr<CheckedTarget> target =
      TargetOfLock(lock, options, local, read.is_foreign ? Variables() : Variables::Current());
  RETURN_IF_ERROR(InContext(path, target.status()));
  RETURN_IF_ERROR(InContext(path, SelectPackages(lock, target->selection).status()));
  const InstallTarget installs = target->environment.Target();

  Sources sources(call, read);
  if (!read.is_foreign) PinLocalVersions(sources, installs, lock);
  const MatchSources match = [&](std::span<const ArtifactPtr> builds) {
    if (read.is_foreign)
      return std::vector(builds.size(), SourceMatch{.may_have_rival = !read.sources.empty()});
    return MatchOf(sources)(builds);
  };
  std::vector<LockedBuild> builds;
  const auto check = [&](Index& index, Solver& solver) -> StatusOr<Diagnosis> {
    ASSIGN_OR_RETURN(builds, FindLockedBuilds(lock, *target, index, match));
    ASSIGN_OR_RETURN(Diagnosis result,
                     CheckLock(lock, builds, target->environment, local, index, solver));
    RETURN_IF_ERROR(pick::NoteUnmatchedPairs(builds, target->environment, index, result));
    return result;
  };
  const auto fill = [&](Fetcher& fetcher, const Diagnosis& diagnosis) -> Status {
    ASSIGN_OR_RETURN(std::vector<ListedFile> files,
                     fetcher.ListPinned(UnindexedOf(call, builds), diagnosis));
    for (LockedPackage& package : lock.packages) {
      if (LeavesFileToInstaller(package)) PinBestFile(files, installs, package);
    }
    return fetcher.Download(std::move(files));
  };
  return DiagnoseAndFetch(call, check, {IndexUse::kNeeded, read, fill});
}

}  // namespace symdb
