#include "diagnose/lock/locked_builds.h"

#include <algorithm>

#include "core/packaging/url.h"

namespace symdb {
namespace {

const LockedFile* FileToInstall(const LockedPackage& package, const InstallTarget& target) {
  const LockedFile* best = nullptr;
  for (const LockedFile& file : package.files) {
    if (package.ecosystem == Ecosystem::kConda) return &file;
    if (target.Takes(file.info, {}) && (best == nullptr || target.Prefers(file.info, best->info)))
      best = &file;
  }
  return best;
}

bool IsLockedFile(const ArtifactInfo& build, const LockedFile& file) {
  if (build.sha256 == file.info.sha256) return true;
  // A channel offers one build as .conda and as .tar.bz2.
  if (build.ecosystem == Ecosystem::kConda && build.file_name != file.info.file_name)
    return build.version == file.info.version && build.build == file.info.build;
  return file.info.sha256.empty() && build.file_name == file.info.file_name;
}

// For a lock that names no files. "==2.5.1" takes 2.5.1+cpu, but only from an index that the lock
// names.
bool MeetsPin(const ArtifactInfo& build, const LockedPackage& package, const Lock& lock,
              const InstallTarget& target) {
  if (!package.hashes.empty() && std::ranges::count(package.hashes, build.sha256) == 0)
    return false;
  if (build.ecosystem == Ecosystem::kConda)
    return build.version == package.version && build.build == package.build;
  const bool from_named_index =
      std::ranges::any_of(lock.sources, [&build](const std::string& source) {
        return ChannelName(source) == ChannelName(build.source);
      });
  const std::string_view version =
      from_named_index || !package.hashes.empty() ? PublicVersion(build.version) : build.version;
  return target.Takes(build, {}) &&
         (CompareVersions(Ecosystem::kWheel, version, package.version) == 0 ||
          build.version == package.version);
}

StatusOr<ArtifactPtr> FindArtifact(const LockedBuild& locked, const Lock& lock,
                                   const InstallTarget& target, Index& index) {
  const LockedPackage& package = *locked.package;
  ASSIGN_OR_RETURN(
      const std::vector<ArtifactPtr> builds,
      index.Builds(package.ecosystem, package.name, {.os = Os::kLinux, .arch = target.arch}));
  ArtifactPtr best;
  for (const ArtifactPtr& build : builds) {
    if (locked.file != nullptr ? !IsLockedFile(*build, *locked.file)
                               : !MeetsPin(*build, package, lock, target))
      continue;
    if (best == nullptr || best->version != build->version || target.Prefers(*build, *best))
      best = build;
  }
  return best;
}

Status Find(LockedBuild& locked, const Lock& lock, const Environment& target, Index& index) {
  const LockedPackage& package = *locked.package;
  locked.file = FileToInstall(package, target.Target());
  if (package.lists_files && locked.file == nullptr) {
    locked.state = LockedBuild::State::kUnbuilt;
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const ArtifactPtr artifact, FindArtifact(locked, lock, target.Target(), index));
  if (artifact != nullptr) {
    ASSIGN_OR_RETURN(ArtifactContents contents, index.Contents(*artifact));
    if (package.has_record) {
      contents.dependencies = package.dependencies;
      contents.constraints = package.constraints;
    }
    locked.state = LockedBuild::State::kIndexed;
    locked.build = {.artifact = artifact,
                    .contents = std::make_shared<const ArtifactContents>(std::move(contents))};
    return OkStatus();
  }
  if (locked.file != nullptr && IsPure(locked.file->info)) locked.state = LockedBuild::State::kPure;
  // Two conda builds of one version are made for different libraries as a rule.
  if (package.ecosystem == Ecosystem::kConda || locked.state == LockedBuild::State::kPure)
    return OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Build> others,
                   BuildsToOffer(index, target, package.ecosystem, package.name));
  for (const Build& other : others) {
    if (CompareVersions(package.ecosystem, other.info().version, package.version) != 0) continue;
    locked.state = LockedBuild::State::kOtherBuild;
    locked.build = other;
  }
  return OkStatus();
}

}  // namespace

StatusOr<std::vector<LockedBuild>> FindLockedBuilds(const Lock& lock, const Environment& target,
                                                    Index& index) {
  std::vector<LockedBuild> builds;
  for (const LockedPackage* package : lock.PackagesFor({target.host.platform, target.version}))
    RETURN_IF_ERROR(Find(builds.emplace_back(LockedBuild{package}), lock, target, index));
  return builds;
}

}  // namespace symdb
