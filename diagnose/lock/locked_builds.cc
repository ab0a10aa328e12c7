#include "diagnose/lock/locked_builds.h"

#include <algorithm>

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

bool IsLockedFile(const ArtifactInfo& build, const LockedFile& file, const SourceMatch& match) {
  if (build.sha256 == file.info.sha256) return true;
  // With no hash to go by, it is the file only if it is from the same place.
  if (match.kind != SourceMatch::Kind::kSame && build.source != file.info.source) return false;
  // A channel offers one build as .conda and as .tar.bz2.
  if (build.ecosystem == Ecosystem::kConda && build.file_name != file.info.file_name)
    return build.version == file.info.version && build.build == file.info.build;
  return file.info.sha256.empty() && build.file_name == file.info.file_name;
}

// For a lock that names no files. "==2.5.1" takes 2.5.1+cpu, but only from a source of the lock's.
bool MeetsPin(const ArtifactInfo& build, const LockedPackage& package, const SourceMatch& match,
              const InstallTarget& target) {
  const bool is_by_hash = !package.hashes.empty();
  if (is_by_hash && std::ranges::count(package.hashes, build.sha256) == 0) return false;
  if (!is_by_hash && (match.kind != SourceMatch::Kind::kSame || match.may_have_rival)) return false;
  if (build.ecosystem == Ecosystem::kConda)
    return build.version == package.version && build.build == package.build;
  const std::string_view version =
      is_by_hash || match.is_from_there ? PublicVersion(build.version) : build.version;
  return target.Takes(build, {}) &&
         (CompareVersions(Ecosystem::kWheel, version, package.version) == 0 ||
          build.version == package.version);
}

StatusOr<ArtifactPtr> FindArtifact(const LockedBuild& locked, const InstallTarget& target,
                                   Index& index, const MatchSources& match) {
  const LockedPackage& package = *locked.package;
  ASSIGN_OR_RETURN(
      const std::vector<ArtifactPtr> builds,
      index.Builds(package.ecosystem, package.name, {.os = target.os, .arch = target.arch}));
  const bool is_by_source =
      match && !builds.empty() && package.hashes.empty() &&
      (locked.file == nullptr ||
       std::ranges::count(builds, locked.file->info.sha256, &ArtifactInfo::sha256) == 0);
  const std::vector<SourceMatch> matches =
      is_by_source ? match(builds) : std::vector<SourceMatch>(builds.size());
  ArtifactPtr best;
  bool is_best_from_there = false;
  for (size_t i = 0; i < builds.size(); ++i) {
    const ArtifactPtr& build = builds[i];
    if (locked.file != nullptr ? !IsLockedFile(*build, *locked.file, matches[i])
                               : !MeetsPin(*build, package, matches[i], target))
      continue;
    if (locked.file != nullptr && build->sha256 == locked.file->info.sha256) return build;
    const bool is_from_there = matches[i].is_from_there;
    if (best == nullptr || best->version != build->version ||
        (is_from_there && !is_best_from_there) ||
        (is_from_there == is_best_from_there && target.Prefers(*build, *best))) {
      best = build;
      is_best_from_there = is_from_there;
    }
  }
  return best;
}

Status Find(LockedBuild& locked, const Environment& target, Index& index,
            const MatchSources& match) {
  const LockedPackage& package = *locked.package;
  locked.file = FileToInstall(package, target.Target());
  if (package.lists_files && locked.file == nullptr) {
    locked.state = LockedBuild::State::kUnbuilt;
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const ArtifactPtr artifact, FindArtifact(locked, target.Target(), index, match));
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

StatusOr<std::vector<LockedBuild>> FindLockedBuilds(const Lock& lock, const CheckedTarget& target,
                                                    Index& index, const MatchSources& match) {
  ASSIGN_OR_RETURN(const std::vector<const LockedPackage*> packages,
                   SelectPackages(lock, target.selection));
  std::vector<LockedBuild> builds;
  for (const LockedPackage* package : packages)
    RETURN_IF_ERROR(
        Find(builds.emplace_back(LockedBuild{package}), target.environment, index, match));
  return builds;
}

}  // namespace symdb
