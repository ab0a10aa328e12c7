#include "cure/recording.h"

#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "diagnose/fixes/declared_places.h"
#include "diagnose/fixes/installation.h"
#include "installers/project/manifest.h"
#include "installers/project/project_files.h"
#include "installers/steps/list_steps.h"
#include "installers/steps/steps.h"
#include "installers/steps/tools.h"
#include "judge/requirements.h"

namespace symdb::cure {
namespace {

// A package that had to get older keeps to its series, and one that had to get newer has a floor.
std::string LastingRequirement(const PackageChange& change) {
  const std::string name = Cat(change.package, change.ecosystem == Ecosystem::kConda ? " " : "");
  const std::string next = NextSeries(change.to);
  const int order =
      change.from.empty() ? 1 : CompareVersions(change.ecosystem, change.to, change.from);
  if (order == 0 || next.empty() || Contains(change.to, "+")) return Cat(name, "==", change.to);
  if (order > 0) return Cat(name, ">=", change.to);
  return CompareVersions(change.ecosystem, next, change.from) <= 0 ? Cat(name, '<', next)
                                                                   : Cat(name, "<=", change.to);
}

// It was asked for, or one of the project's own requirements stands in its way.
bool IsToBeRecorded(const Environment& real, const Proposal& done, const PackageChange& change) {
  if (change.to.empty() || (change.from == change.to && change.build.empty())) return false;
  const auto asks_for_it = [&change](const Action& action) {
    return action.Names(change.package) && !action.is_sync &&
           (action.kind == Action::Kind::kInstall || change.from.empty());
  };
  const ArtifactInfo build{.ecosystem = change.ecosystem,
                           .name = change.package,
                           .version = change.to,
                           .build = change.build};
  return std::ranges::any_of(done, asks_for_it) || real.ProjectRequirementAgainst(build) != nullptr;
}

void AddAll(std::vector<Step>& steps, const std::vector<Step>& more) {
  steps.insert(steps.end(), more.begin(), more.end());
}

// None if the project's tool cannot make the changes.
std::vector<Step> StepsOfTool(const Environment& real, OwnInstaller& installer,
                              const Proposal& done, Ecosystem ecosystem,
                              const Diagnosis& diagnosis) {
  Request request{.solves = true};
  Fix fix{.remedy = Advice::kGetOtherRelease, .project = real.project};
  SyncProject sync;
  for (const PackageChange& change : ChangesOf(done)) {
    if (change.ecosystem != ecosystem || change.to.empty() ||
        (change.from == change.to && change.build.empty()))
      continue;
    const bool is_recorded = IsToBeRecorded(real, done, change);
    request.builds.push_back({.info = {.ecosystem = ecosystem,
                                       .name = change.package,
                                       .version = change.to,
                                       .build = change.from == change.to ? change.build : ""},
                              .is_recorded = is_recorded});
    if (is_recorded) fix.requirements.push_back(LastingRequirement(change));
    sync.locked.push_back({ecosystem, change.package, change.to});
  }
  if (request.builds.empty() || (fix.requirements.empty() && !done[0].is_sync)) return {};
  if (fix.requirements.empty()) fix.remedy = sync;
  fix.installation = PlanInstallation(real, std::move(request));
  if (!fix.installation || !fix.installation->project) return {};
  installer.FillInSources(*fix.installation);
  Finding finding{.fixes = {fix}};
  finding.system.os = real.host.platform.os;
  if (!diagnosis.findings.empty())
    finding.consumer_package = diagnosis.findings[0].consumer_package;
  AddDeclaredPlaces(real, finding);
  AddSteps(finding, finding.fixes[0]);
  return finding.fixes[0].steps;
}

void AddStepsByTool(const Environment& real, OwnInstaller& installer, const Proposal& done,
                    const Diagnosis& diagnosis, Cure& cure) {
  const auto add_exact = [&](Action::Kind kind, Ecosystem ecosystem) {
    for (const Action& action : done) {
      if (action.kind == kind && action.ecosystem() == ecosystem)
        AddAll(cure.steps, installer.ExactSteps(action, real.prefix));
    }
  };
  for (const Action& action : done) {
    const std::string& name = action.builds[0].info.name;
    const auto is_main = [](const Declaration* entry) {
      return entry->place == Declaration::Place::kMain && entry->member.empty();
    };
    if (action.kind != Action::Kind::kRemove ||
        std::ranges::none_of(real.DeclarationsOf(Ecosystem::kWheel, name), is_main))
      continue;
    cure.steps.push_back(ProjectRemovalStep(*real.project, name));
    cure.recorded_in = real.project->file;
  }
  add_exact(Action::Kind::kRemove, Ecosystem::kWheel);
  for (const Ecosystem ecosystem : {Ecosystem::kConda, Ecosystem::kWheel}) {
    const std::vector<Step> steps = StepsOfTool(real, installer, done, ecosystem, diagnosis);
    if (steps.empty()) add_exact(Action::Kind::kInstall, ecosystem);
    AddAll(cure.steps, steps);
    add_exact(Action::Kind::kReinstall, ecosystem);
    for (const PackageChange& change : cure.changes) {
      if (change.ecosystem != ecosystem || !IsToBeRecorded(real, done, change)) continue;
      if (steps.empty()) cure.unrecorded.push_back(LastingRequirement(change));
      if (!steps.empty()) cure.recorded_in = real.project->file;
    }
  }
}

// Any requirements.txt in the working folder is taken for the project's, and may be another's.
bool IsListOf(const Environment& real) {
  const auto is_installed = [&real](const Declaration& entry) {
    return real.Find(entry.requirement.ecosystem, entry.requirement.name) != nullptr;
  };
  return real.project &&
         2 * static_cast<size_t>(std::ranges::count_if(real.declarations, is_installed)) >
             real.declarations.size();
}

void AddStepsForList(const Environment& real, const Proposal& done, Cure& cure) {
  std::vector<Step> additions;  // They move the lines that the others name.
  for (const PackageChange& change : cure.changes) {
    if (!IsToBeRecorded(real, done, change)) continue;
    const std::vector<const Declaration*> entries =
        real.DeclarationsOf(change.ecosystem, change.package);
    const auto is_pin = [&change](const Declaration* entry) {
      return entry->requirement.IsPinnedTo(change.from);
    };
    const std::string requirement = std::ranges::any_of(entries, is_pin)
                                        ? Cat(change.package, "==", change.to)
                                        : LastingRequirement(change);
    const std::vector<Step> steps =
        IsListOf(real) ? ListingSteps(*real.project, entries, change.ecosystem, requirement)
                       : std::vector<Step>();
    AddAll(entries.empty() ? additions : cure.steps, steps);
    if (steps.empty()) cure.unrecorded.push_back(requirement);
    if (!IsListOf(real)) continue;
    const bool is_included = !entries.empty() && entries[0]->written;
    const std::string& file = is_included ? entries[0]->written->file : real.project->file;
    if (steps.empty()) AddOnce(cure.outdated, file);
    if (!steps.empty()) cure.recorded_in = file;
    if (!real.compiled_list.empty()) AddOnce(cure.outdated, real.compiled_list);
  }
  AddAll(cure.steps, additions);
}

}  // namespace

Cure CureOf(const Environment& real, OwnInstaller& installer, const Proposal& done,
            const Diagnosis& diagnosis) {
  Cure cure{ChangesOf(done)};
  if (real.project && real.project->HasTool()) {
    AddStepsByTool(real, installer, done, diagnosis, cure);
    return cure;
  }
  for (const Action& action : done) AddAll(cure.steps, installer.ExactSteps(action, real.prefix));
  AddStepsForList(real, done, cure);
  return cure;
}

std::vector<std::string> FilesOfProject(const Environment& real) {
  if (!real.project) return {};
  const Project& project = *real.project;
  std::vector<std::string> files = {project.file};
  AddOnce(files, LockFileOf(project));
  if (project.kind == Project::Kind::kUv) {
    for (const std::string& member :
         UvMemberManifests(std::string(DirName(project.file)), TomlOrNothing(project.file)))
      AddOnce(files, member);
  }
  for (const Declaration& entry : real.declarations) {
    if (entry.written) AddOnce(files, entry.written->file);
  }
  std::erase_if(files, [](const std::string& path) { return !Exists(path); });
  return files;
}

}  // namespace symdb::cure
