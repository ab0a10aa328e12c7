#include "diagnose/lock/check_lock.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/packaging/url.h"
#include "diagnose/check/baseline.h"
#include "diagnose/doctor.h"
#include "judge/environment/imagined.h"

namespace symdb {
namespace {

using LockedState = LockedBuild::State;

// A package that is not indexed is installed too, with no files: its version still counts.
void InstallLocked(std::span<const LockedBuild> builds, ImaginedEnvironment& imagined) {
  Environment& environment = imagined.environment();
  for (const LockedBuild& locked : builds) {
    const LockedPackage& package = *locked.package;
    const ArtifactInfo named{.ecosystem = package.ecosystem,
                             .name = package.name,
                             .version = package.version,
                             .build = package.build};
    InstalledPackage& installed =
        locked.build ? imagined.Install(*locked.build)
                     : imagined.InstallWithoutFiles(named, {.dependencies = package.dependencies,
                                                            .constraints = package.constraints});
    if (package.ecosystem == Ecosystem::kConda) installed.address = ChannelName(package.source);
  }
  // A lock may name a package's dependencies for every platform, and without their markers.
  const std::span<InstalledPackage> added = std::span(environment.packages).last(builds.size());
  for (size_t i = 0; i < builds.size(); ++i) {
    if (builds[i].build || builds[i].package->has_record) continue;
    std::erase_if(added[i].dependencies, [&environment](const std::string& text) {
      const std::optional<Requirement> one = Requirement::Parse(Ecosystem::kWheel, text);
      return !one || environment.Find(one->ecosystem, one->name) == nullptr;
    });
  }
  environment.FollowExtras();
}

std::vector<Unchecked> UnseenPackages(const Lock& lock, std::span<const LockedBuild> builds,
                                      const Environment& environment) {
  using enum Unchecked::Kind;
  std::vector<Unchecked> unseen;
  for (const LockedBuild& locked : builds) {
    Unchecked item{.kind = kUnindexedLocked,
                   .subject = locked.package->name,
                   .names = {locked.package->version}};
    const bool is_own_code = locked.package->origin == LockedPackage::Origin::kFolder;
    if (locked.state == LockedState::kUnbuilt)
      item.kind = is_own_code ? kLocalLocked : kUnbuiltLocked;
    if (locked.state == LockedState::kIndexed) item.kind = kUnreadableLocked;
    if (locked.state == LockedState::kOtherBuild) {
      item.kind = kOtherBuildOfLocked;
      item.file = locked.build->info().file_name;
    }
    const bool is_seen = locked.state == LockedState::kIndexed
                             ? locked.build->info().unreadable_count == 0
                             : locked.state == LockedState::kPure;
    if (!is_seen) unseen.push_back(std::move(item));
  }
  // pip installs what the pinned packages require, whether or not the file pins that too.
  for (const InstalledPackage& package : std::span(environment.packages).last(builds.size())) {
    if (lock.kind != Lock::Kind::kRequirements) break;
    for (const Requirement& one : environment.RequirementsOf(package)) {
      if (environment.Find(one.ecosystem, one.name) == nullptr &&
          std::ranges::count(unseen, one.name, &Unchecked::subject) == 0)
        unseen.push_back(
            {.kind = kUnlockedDependency, .subject = one.name, .names = {package.info.name}});
    }
  }
  return unseen;
}

std::set<std::string> NamesWithoutBinaries(std::span<const Unchecked> unseen,
                                           std::span<const LockedBuild> builds) {
  std::set<std::string> names;
  for (const Unchecked& item : unseen) {
    if (item.kind != Unchecked::Kind::kOtherBuildOfLocked) names.insert(item.subject);
  }
  for (const LockedBuild& locked : builds) {
    if (locked.build && locked.build->info().unreadable_count > 0)
      names.insert(locked.package->name);
  }
  return names;
}

// No finding is proved by a substitute build, and each gets an id for a baseline.
void FinishFindings(std::span<const Unchecked> unseen, Diagnosis& result) {
  for (Finding& finding : result.findings) {
    const std::string consumer = finding.consumer_package.value_or(PackageRef()).name;
    const std::string provider = finding.provider.package.value_or(PackageRef()).name;
    const bool by_substitute = std::ranges::any_of(unseen, [&](const Unchecked& item) {
      return item.kind == Unchecked::Kind::kOtherBuildOfLocked &&
             (item.subject == consumer || item.subject == provider);
    });
    for (Evidence& evidence : finding.evidence) {
      if (auto* searched = std::get_if<SearchedFolders>(&evidence))
        std::erase(searched->folders, kPlaceholderFolder);
    }
    // Of two packages with one file, the installer decides which comes last.
    if (by_substitute || finding.cause == Cause::kClobbered)
      finding.confidence = std::max(finding.confidence, Confidence::kLikely);
    finding.id =
        FindingId(finding.cause, Cat(consumer, ' ', provider.empty() ? finding.library : provider));
  }
}

}  // namespace

StatusOr<Diagnosis> CheckLock(const Lock& lock, std::span<const LockedBuild> builds,
                              const Environment& target, LocalSystem& local, Index& index,
                              Solver& solver, const DoctorOptions& options) {
  ImaginedEnvironment imagined(target, index, local);
  InstallLocked(builds, imagined);
  const std::vector<Unchecked> unseen = UnseenPackages(lock, builds, imagined.environment());
  imagined.Complete(NamesWithoutBinaries(unseen, builds), ImaginedEnvironment::IfMissing::kFail);
  ASSIGN_OR_RETURN(Diagnosis result, Examine(imagined.files(), index, solver, options));
  RETURN_IF_ERROR(imagined.status());

  result.command = Diagnosis::Command::kCheck;
  result.subject = lock.path;
  for (const LockedBuild& locked : builds)
    result.locked.push_back({locked.package->ecosystem, locked.package->name,
                             locked.package->version, locked.package->line});
  FinishFindings(unseen, result);
  std::erase_if(result.notes,
                [](const Note& note) { return std::holds_alternative<AssumedPreloads>(note); });
  std::erase_if(result.unchecked,
                [](const Unchecked& item) { return item.kind == Unchecked::Kind::kGoneFile; });
  result.unchecked.insert(result.unchecked.begin(), unseen.begin(), unseen.end());
  if (!lock.left_out.empty())
    result.unchecked.push_back({.kind = Unchecked::Kind::kLeftOutOfLock, .names = lock.left_out});
  for (const std::string& name : imagined.unseen().of_host()) {
    auto item =
        std::ranges::find(result.unchecked, Unchecked::Kind::kHostLibraries, &Unchecked::kind);
    if (item == result.unchecked.end())
      item = result.unchecked.insert(item, {Unchecked::Kind::kHostLibraries});
    AddOnce(item->names, name);
  }
  return result;
}

}  // namespace symdb
