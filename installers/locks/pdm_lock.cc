// pdm.lock, as `pdm install` reads it: with every group that it was locked for. With the strategy
// "inherit_metadata" each package has its marker. Otherwise PDM resolves again, from
// pyproject.toml.
#include <algorithm>
#include <map>

#include "core/base/add_once.h"
#include "installers/locks/formats.h"
#include "installers/project/declarations.h"
#include "installers/project/poetry_ranges.h"

namespace symdb {
namespace {

// A platform is such as "manylinux_2_17_x86_64", "windows_amd64" or "linux".
std::string MarkerOfPdmTarget(TomlView target) {
  const std::string platform = TextOf(target["platform"]);
  const std::string implementation = TextOf(target["implementation"]);
  std::vector<std::string> markers = {PoetryPythonMarker(TextOf(target["requires_python"]))};
  if (!implementation.empty())
    markers.push_back(Cat("implementation_name == '", implementation, '\''));
  if (platform.starts_with("windows")) markers.emplace_back("sys_platform == 'win32'");
  if (platform.starts_with("macos")) markers.emplace_back("sys_platform == 'darwin'");
  if (Contains(platform, "linux")) markers.emplace_back("sys_platform == 'linux'");
  for (const char* arch : {"x86_64", "aarch64"}) {
    if (Contains(platform, "linux") && platform.ends_with(arch))
      markers.push_back(Cat("platform_machine == '", arch, '\''));
  }
  return AllOf(markers);
}

LockedPackage PdmPackage(TomlView entry, const ListOrigin& origin) {
  LockedPackage package = NamedPackage(entry);
  const std::string place = TextOf(entry["url"] ? entry["url"] : entry["path"]);
  if (entry["git"] || !place.empty()) package.origin = LockedPackage::Origin::kAddress;
  if (entry["path"] && !entry["files"]) package.origin = LockedPackage::Origin::kFolder;
  for (const TomlView file : ItemsOf(entry["files"])) AddWheel(file, place, origin, package);
  package.dependencies = TextsOf(entry["dependencies"]);
  return package;
}

// "core[gpu]" has an entry of its own, beside that of core.
void AddPdmNeeds(const toml::table& root, Lock& lock) {
  std::map<std::pair<std::string, std::string>, LockedPackage*> packages;
  for (LockedPackage& package : lock.packages) packages[{package.name, package.version}] = &package;
  for (const TomlView entry : ItemsOf(root["package"])) {
    const auto found =
        packages.find({NormalizeName(TextOf(entry["name"])), TextOf(entry["version"])});
    if (found == packages.end()) continue;
    std::vector<std::string> extras = TextsOf(entry["extras"]);
    if (extras.empty()) extras = {""};
    for (const Requirement& one :
         ParseRequirements(Ecosystem::kWheel, TextsOf(entry["dependencies"]))) {
      for (const std::string& extra : extras)
        found->second->needs.emplace_back(NeedOf(one)).only_for_extra = NormalizeName(extra);
    }
  }
}

std::vector<LockedNeed> PdmRoots(const std::string& manifest, TomlView locked_groups) {
  const std::vector<std::string> groups = TextsOf(locked_groups);
  std::vector<LockedNeed> roots;
  for (const Declaration& one : ReadDeclarations({Project::Kind::kPdm, manifest})) {
    const std::string group = one.group.empty() ? "default" : one.group;
    const bool is_locked =
        groups.empty() ? one.is_default : std::ranges::count(groups, group, NormalizeName) > 0;
    if (is_locked && one.place != Declaration::Place::kConstraint)
      roots.push_back(NeedOf(one.requirement));
  }
  return roots;
}

}  // namespace

StatusOr<Lock> ReadPdmLock(const toml::table& root, const ListOrigin& origin) {
  const TomlView metadata = root["metadata"];
  RETURN_IF_ERROR(CheckMajorVersion("pdm.lock", TextOf(metadata["lock_version"]), 4));
  Lock lock{.kind = Lock::Kind::kPdm};
  std::vector<std::string> pythons;
  for (const TomlView target : ItemsOf(metadata["targets"])) {
    lock.environments.push_back(MarkerOfPdmTarget(target));
    AddOnce(pythons, TextOf(target["requires_python"]));
  }
  lock.requires_python = Join(pythons, " || ");
  lock.python_marker = PoetryPythonMarker(lock.requires_python);
  for (const TomlView entry : ItemsOf(root["package"])) {
    if (ItemsOf(entry["extras"]).empty()) lock.packages.push_back(PdmPackage(entry, origin));
  }
  const std::string manifest = origin.ManifestPath();
  if (std::ranges::count(TextsOf(metadata["strategy"]), "inherit_metadata") > 0 || manifest.empty())
    return lock;
  AddPdmNeeds(root, lock);
  lock.roots = PdmRoots(manifest, metadata["groups"]);
  return lock;
}

}  // namespace symdb
