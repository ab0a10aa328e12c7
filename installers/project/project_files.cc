#include "installers/project/project_files.h"

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/base/utf8.h"
#include "core/os/paths.h"
#include "installers/locks/formats.h"
#include "installers/project/manifest.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

Project ProjectIn(const std::string& folder, Project::Kind kind) {
  return {kind, kind == Project::Kind::kPixi ? PixiManifestIn(folder)
                                             : JoinPath(folder, "pyproject.toml")};
}

Project::Kind ToolOfManifest(const std::string& path, const toml::table& manifest) {
  using enum Project::Kind;
  if (BaseName(path) == "pixi.toml") return kPixi;
  for (const Project::Kind kind : {kUv, kPoetry, kPdm, kPixi}) {
    if (Exists(LockFileOf({kind, path}))) return kind;
  }
  for (const Project::Kind kind : {kPixi, kPoetry, kPdm}) {
    if (manifest["tool"][Name(kind)]) return kind;
  }
  return kUv;
}

}  // namespace

StatusOr<Lock> OutlineOfProject(const std::string& path) {
  const std::string file = path.ends_with(".toml") ? path : PixiManifestIn(path);
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file, limits::kSettingsBytes));
  const StatusOr<toml::table> manifest = ParseToml(text);
  RETURN_IF_ERROR(InContext(file, manifest.status()));
  if (BaseName(file) != "pyproject.toml" && BaseName(file) != "pixi.toml")
    return Invalid(file, " is no pyproject.toml or pixi.toml; `symdb check` takes a lock file");
  const Project project{ToolOfManifest(file, *manifest), file};
  constexpr std::array kKinds = {Lock::Kind::kUv, Lock::Kind::kPoetry, Lock::Kind::kPdm,
                                 Lock::Kind::kPixi};
  Lock outline{.kind = kKinds.at(static_cast<size_t>(project.kind)), .path = LockFileOf(project)};
  SetRequiredPython(TextOf((*manifest)["project"]["requires-python"]), outline);
  return outline;
}

std::string LockFileOf(const Project& project) {
  if (!project.HasTool()) return project.file;
  if (project.IsScript()) return project.file + ".lock";
  return JoinPath(DirName(project.file), Cat(Name(project.kind), ".lock"));
}

std::optional<Project> ProjectOfLock(const Lock& lock, const std::string& path) {
  const std::string folder(DirName(path));
  const std::string stem = path.substr(0, path.rfind('.'));
  switch (lock.kind) {
    case Lock::Kind::kUv:
      if (stem.ends_with(".py")) return Project{Project::Kind::kUv, stem};
      return ProjectIn(folder, Project::Kind::kUv);
    case Lock::Kind::kPoetry:
      return ProjectIn(folder, Project::Kind::kPoetry);
    case Lock::Kind::kPdm:
      return ProjectIn(folder, Project::Kind::kPdm);
    case Lock::Kind::kPixi:
      return ProjectIn(folder, Project::Kind::kPixi);
    case Lock::Kind::kRequirements:
      if (lock.path == "-") return std::nullopt;
      return Project{Project::Kind::kRequirementsFile, Exists(stem + ".in") ? stem + ".in" : path};
    default:
      return std::nullopt;
  }
}

std::optional<Project> ProjectAroundHere() {
  using enum Project::Kind;
  for (const std::string& folder : FoldersUpFrom("")) {
    for (const Project::Kind kind : {kUv, kPoetry, kPdm, kPixi}) {
      const Project project = ProjectIn(folder, kind);
      if (Exists(project.file) && Exists(LockFileOf(project))) return project;
    }
  }
  return std::nullopt;
}

}  // namespace symdb
