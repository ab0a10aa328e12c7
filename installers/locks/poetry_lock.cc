// poetry.lock, as `poetry install` reads it: with every group that pyproject.toml does not call
// optional, and no extra. From version 2.1 on, each package has its groups and markers. For an
// older lock Poetry resolves again, from pyproject.toml and among the locked packages.
#include <algorithm>
#include <set>

#include "core/base/add_once.h"
#include "installers/locks/formats.h"
#include "installers/project/declarations.h"
#include "installers/project/manifest.h"
#include "installers/project/poetry_ranges.h"

namespace symdb {
namespace {

// Nothing if none of its groups is installed. A group that has no marker takes it everywhere.
std::optional<std::string> MarkerInGroups(TomlView entry, const toml::table& manifest, Lock& lock) {
  std::vector<std::string> markers;
  for (const std::string& group : TextsOf(entry["groups"])) {
    if (IsOptionalPoetryGroup(manifest, group)) {
      AddOnce(lock.left_out, group);
    } else {
      markers.push_back(
          TextOf(entry["markers"].is_table() ? entry["markers"][group] : entry["markers"]));
    }
  }
  if (markers.empty()) return std::nullopt;
  return std::ranges::count(markers, "") > 0 ? "" : Cat('(', Join(markers, ") or ("), ')');
}

// [package.extras] has lines such as "numpy (>=1.21)".
std::vector<std::string> ExtrasThatNeed(TomlView entry, const std::string& name) {
  std::vector<std::string> extras;
  for (const auto& [extra, lines] : MembersOf(entry["extras"])) {
    for (const std::string& line : TextsOf(lines)) {
      if (NormalizeName(line.substr(0, line.find_first_of(" [(;<>=!~@"))) == name)
        AddOnce(extras, NormalizeName(extra));
    }
  }
  return extras;
}

void AddPoetryNeeds(TomlView entry, LockedPackage& package) {
  for (const auto& [name, dependency] : MembersOf(entry["dependencies"])) {
    for (const TomlView given : PoetryConstraints(dependency)) {
      LockedNeed need{.name = NormalizeName(name),
                      .ranges = PoetryRanges(TextOf(given.is_table() ? given["version"] : given)),
                      .marker = PoetryDependencyMarker(given)};
      for (const std::string& extra : TextsOf(given["extras"]))
        need.extras.push_back(NormalizeName(extra));
      const bool is_optional = given["optional"].value_or(false);
      for (const std::string& extra :
           is_optional ? ExtrasThatNeed(entry, need.name) : std::vector<std::string>{""}) {
        need.only_for_extra = extra;
        package.needs.push_back(need);
      }
    }
  }
}

LockedPackage PoetryPackage(TomlView entry, TomlView metadata, const ListOrigin& origin) {
  using enum LockedPackage::Origin;
  LockedPackage package = NamedPackage(entry);
  const std::string type = TextOf(entry["source"]["type"]);
  const std::string url = TextOf(entry["source"]["url"]);
  if (type == "legacy") {
    package.source = url;
  } else if (type.empty()) {
    package.origin = kPublicIndex;
  } else {
    package.origin = type == "directory" ? kFolder : kAddress;
  }
  const TomlView files = entry["files"] ? entry["files"] : metadata["files"][TextOf(entry["name"])];
  for (const TomlView file : ItemsOf(files))
    AddWheel(file, package.origin == kAddress ? url : "", origin, package);
  // The oldest locks list the files of all versions of a package together.
  std::erase_if(package.files, [&](const LockedFile& file) {
    return !entry["files"] &&
           CompareVersions(Ecosystem::kWheel, file.info.version, package.version) != 0;
  });
  package.lists_files =
      !ItemsOf(files).empty() || package.origin == kAddress || package.origin == kFolder;
  for (const auto& [name, need] : MembersOf(entry["dependencies"]))
    package.dependencies.push_back(name);
  return package;
}

std::vector<LockedNeed> RootsInManifest(const std::string& path, Lock& lock) {
  std::vector<LockedNeed> roots;
  for (const Declaration& one : ReadDeclarations({Project::Kind::kPoetry, path})) {
    if (one.place == Declaration::Place::kConstraint) continue;
    if (!one.is_default) {
      if (!one.group.empty()) AddOnce(lock.left_out, one.group);
      continue;
    }
    std::vector<std::string>& ranges = roots.emplace_back(NeedOf(one.requirement)).ranges;
    ranges.insert(ranges.end(), one.other_ranges.begin(), one.other_ranges.end());
  }
  return roots;
}

// Without pyproject.toml, any package that is not optional may be the project's own need. One that
// others need, and whose wheels are all for other systems, is taken only through them.
std::vector<LockedNeed> PossibleRoots(const toml::table& root, const Lock& lock) {
  std::set<std::string> needed;
  for (const LockedPackage& package : lock.packages) {
    for (const LockedNeed& need : package.needs) needed.insert(need.name);
  }
  const auto is_for_other_system = [](const LockedFile& file) {
    return Contains(file.info.file_name, "-win") || Contains(file.info.file_name, "-macosx");
  };
  std::vector<LockedNeed> roots;
  for (size_t i = 0; i < lock.packages.size(); ++i) {
    const LockedPackage& package = lock.packages[i];
    const bool is_elsewhere =
        !package.files.empty() && std::ranges::all_of(package.files, is_for_other_system);
    if (!root["package"][i]["optional"].value_or(false) &&
        !(is_elsewhere && needed.contains(package.name)))
      roots.push_back({package.name});
  }
  return roots;
}

}  // namespace

StatusOr<Lock> ReadPoetryLock(const toml::table& root, const ListOrigin& origin) {
  const TomlView metadata = root["metadata"];
  RETURN_IF_ERROR(
      CheckMajorVersion("poetry.lock", metadata["lock-version"].value_or(std::string("1")), 2));
  Lock lock{.kind = Lock::Kind::kPoetry, .requires_python = TextOf(metadata["python-versions"])};
  lock.python_marker = PoetryPythonMarker(lock.requires_python);
  for (const auto& [extra, members] : MembersOf(root["extras"])) lock.left_out.push_back(extra);
  const toml::table manifest = TomlOrNothing(origin.ManifestPath());
  const bool has_groups = root["package"][0]["groups"].is_array();
  for (const TomlView entry : ItemsOf(root["package"])) {
    LockedPackage& package = lock.packages.emplace_back(PoetryPackage(entry, metadata, origin));
    if (has_groups) {
      package.marker = MarkerInGroups(entry, manifest, lock).value_or(std::string(kNeverMarker));
    } else {
      package.marker =
          AllOf({package.marker, PoetryPythonMarker(TextOf(entry["python-versions"]))});
      AddPoetryNeeds(entry, package);
    }
  }
  if (has_groups) return lock;
  const bool has_manifest = manifest["tool"]["poetry"] || manifest["project"];
  lock.roots =
      has_manifest ? RootsInManifest(origin.ManifestPath(), lock) : PossibleRoots(root, lock);
  return lock;
}

}  // namespace symdb
