#include "installers/sources/owner.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "installers/project/project_files.h"

namespace symdb {
namespace {

// What cannot be read is left out: the tool itself would say so.
PackageList ListOfEnvironment(const EnvironmentSummary& environment) {
  PackageList list;
  std::string path =
      environment.project ? LockFileOf(*environment.project) : environment.compiled_list;
  if (!path.empty()) ReadPackageList(path, /*conda=*/false, list).IgnoreError();
  return list;
}

SettingsScope ScopeOfProject(const Project& project, std::string prefix) {
  return {.prefix = std::move(prefix),
          .project = std::string(DirName(project.file)),
          .is_pixis = project.kind == Project::Kind::kPixi};
}

WheelSettings SettingsOfProject(const Project& project, const SettingsScope& scope) {
  switch (project.kind) {
    case Project::Kind::kPoetry:
      return ReadPoetrySettings(scope.project);
    case Project::Kind::kPdm:
      return ReadPdmSettings(scope.project);
    case Project::Kind::kPixi:
      return ReadPixiSettings(scope.project);
    default:
      return ReadUvSettings(scope, /*for_pip_commands=*/false);
  }
}

// Nothing says which tool will install, so the first that names an index counts.
WheelSettings SettingsOfAnyTool(const SettingsScope& scope) {
  std::vector<WheelSettings> all = {ReadPipSettings(scope),
                                    ReadUvSettings(scope, /*for_pip_commands=*/true)};
  const std::optional<Project> project = ProjectAroundHere();
  if (project) all.insert(all.begin(), SettingsOfProject(*project, ScopeOfProject(*project, "")));
  const auto named = std::ranges::find_if(all, &WheelSettings::NamesIndexes);
  const WheelSettings& of_pip = all[all.size() - 2];
  WheelSettings settings = named != all.end() ? *named : of_pip;
  for (const WheelSettings& other : all) {
    settings.sources.by_package.insert(other.sources.by_package.begin(),
                                       other.sources.by_package.end());
    for (const std::string& problem : other.problems) AddOnce(settings.problems, problem);
  }
  return settings;
}

void MakeAddresses(std::vector<WheelSource>& sources, const std::string& public_index) {
  // pip only warns of a folder of links that is not there.
  std::erase_if(sources, [](const WheelSource& source) {
    return source.is_links && IsAbsolute(source.url) && !Exists(source.url);
  });
  for (WheelSource& source : sources) {
    if (source.url.empty()) source.url = public_index;
    if (!source.url.empty() && !LacksScheme(".", source.url)) source.url = AsUrl(source.url);
  }
}

WheelSettings WithAddresses(WheelSettings settings, const SettingsScope& scope) {
  settings.public_index = DefaultIndex(scope);
  MakeAddresses(settings.sources.general, settings.public_index);
  MakeAddresses(settings.explicit_sources, settings.public_index);
  for (auto& [name, sources] : settings.sources.by_package)
    MakeAddresses(sources, settings.public_index);
  return settings;
}

}  // namespace

Owner Owner::Of(const std::optional<EnvironmentSummary>& environment, PackageList given) {
  Owner owner{.environment = environment, .list = std::move(given)};
  if (owner.list.is_foreign || (environment && environment->is_elsewhere)) return owner;
  if (environment && !environment->imagined) {
    owner.scope.prefix = environment->prefix;
    owner.list = ListOfEnvironment(*environment);
    owner.project = environment->project;
  } else if (!owner.list.locks.empty()) {
    const Lock& lock = owner.list.locks[0];
    owner.project = ProjectOfLock(lock, AbsolutePath(lock.path));
  }
  if (owner.project && !owner.project->HasTool()) owner.project.reset();
  if (owner.project) owner.scope = ScopeOfProject(*owner.project, owner.scope.prefix);
  return owner;
}

const ArtifactInfo* Owner::Installed(Ecosystem ecosystem, const std::string& name) const {
  if (!environment) return nullptr;
  for (const ArtifactInfo& one : environment->installed) {
    if (one.ecosystem == ecosystem && one.name == name) return &one;
  }
  return nullptr;
}

WheelSettings Owner::ReadWheelSettings() const {
  if (project) return WithAddresses(SettingsOfProject(*project, scope), scope);
  if (scope.prefix.empty()) return WithAddresses(SettingsOfAnyTool(scope), scope);
  return WithAddresses(environment->is_uvs ? ReadUvSettings(scope, /*for_pip_commands=*/true)
                                           : ReadPipSettings(scope),
                       scope);
}

WheelSettings Owner::ReadSettingsOf(Installation::Tool tool) const {
  const SettingsScope here{.prefix = scope.prefix};
  WheelSettings settings = tool == Installation::Tool::kUv
                               ? ReadUvSettings(here, /*for_pip_commands=*/true)
                               : ReadPipSettings(here);
  settings.sources.by_package.clear();
  return WithAddresses(std::move(settings), here);
}

}  // namespace symdb
