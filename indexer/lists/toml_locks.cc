// The lock files in TOML. uv.lock is a graph, which the installer follows from the project. The
// others are flat lists in which each package has a marker.
#include <algorithm>
#include <map>

#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/documents/documents.h"
#include "core/packaging/url.h"
#include "indexer/lists/formats.h"
#include "indexer/settings/surroundings.h"

namespace symdb {
namespace {

LockedPackage NamedPackage(TomlView entry) {
  return {.name = NormalizeName(TextOf(entry["name"])),
          .version = TextOf(entry["version"]),
          .marker = TextOf(entry["marker"]),
          .lists_files = true};
}

// Each format has its own keys for a file's name and its hash. `place` is its address, if that is
// given elsewhere. Source archives are left out.
void AddWheel(TomlView entry, std::string place, const std::string& path, LockedPackage& package) {
  if (entry["url"]) place = TextOf(entry["url"]);
  if (entry["path"]) place = TextOf(entry["path"]);
  std::string name = place;
  for (const char* key : {"name", "file", "filename"}) {
    if (entry[key]) name = TextOf(entry[key]);
  }
  std::optional<LockedFile> file = LockedFile::At(name);
  if (!file || file->info.ecosystem != Ecosystem::kWheel) return;
  file->url = place.empty() ? "" : AddressFrom(path, place);
  file->info.sha256 = Sha256In(TextOf(entry["hash"] ? entry["hash"] : entry["hashes"]["sha256"]));
  file->info.size = entry["size"].value_or(uint64_t{0});
  file->info.source = WithoutCredentials(package.source);
  package.files.push_back(*std::move(file));
}

Status CheckMajorVersion(std::string_view format, std::string_view version, uint64_t newest) {
  if (ParseUnsigned(Split(version, '.')[0]).value_or(UINT64_MAX) <= newest) return OkStatus();
  return Invalid("it is a ", format, " of version '", version, "', and symdb reads up to ", newest);
}

class UvLockReader {
 public:
  UvLockReader(const toml::table& root, const std::string& path)
      : root_(root), entries_(ItemsOf(root["package"])), path_(path) {}

  StatusOr<Lock> Read() {
    RETURN_IF_ERROR(CheckMajorVersion("uv.lock", Cat(root_["version"].value_or(0)), 1));
    lock_.requires_python = TextOf(root_["requires-python"]);
    for (const TomlView entry : entries_) AddPackage(entry);
    for (size_t i = 0; i < entries_.size(); ++i)
      RETURN_IF_ERROR(AddNeeds(entries_[i], lock_.packages[i]));
    return std::move(lock_);
  }

 private:
  void AddPackage(TomlView entry) {
    by_name_.emplace(TextOf(entry["name"]), lock_.packages.size());
    LockedPackage& package = lock_.packages.emplace_back(NamedPackage(entry));
    const TomlView source = entry["source"];
    const std::vector<std::string> members = TextsOf(root_["manifest"]["members"]);
    package.is_project = TextOf(source["editable"]) == "." || TextOf(source["virtual"]) == "." ||
                         std::ranges::count(members, package.name) > 0;
    // A folder of wheels stands as a registry too, and their paths are relative to it.
    const std::string registry = TextOf(source["registry"]);
    const bool folder = !registry.empty() && !Contains(registry, "://");
    package.source = folder ? Cat(kFindLinksMark, AddressFrom(path_, registry)) : registry;
    const std::string base =
        folder ? PlaceFrom(std::string(DirName(path_)), registry) + "/." : path_;
    for (const TomlView wheel : ItemsOf(entry["wheels"]))
      AddWheel(wheel, TextOf(source["path"]), base, package);
  }

  // A need gives the version and the source only where the name alone does not tell.
  StatusOr<size_t> Find(TomlView need) const {
    for (auto [one, end] = by_name_.equal_range(TextOf(need["name"])); one != end; ++one) {
      const TomlView entry = entries_[one->second];
      if (need["version"] && TextOf(need["version"]) != TextOf(entry["version"])) continue;
      const toml::table* wanted = need["source"].as_table();
      const toml::table* source = entry["source"].as_table();
      if (wanted == nullptr || (source != nullptr && *wanted == *source)) return one->second;
    }
    return Invalid("it has no entry for ", TextOf(need["name"]), ", as if cut short");
  }

  Status AddNeeds(TomlView list, const std::string& extra, LockedPackage& package) const {
    for (const TomlView need : ItemsOf(list)) {
      ASSIGN_OR_RETURN(const size_t position, Find(need));
      package.needs.push_back({.package = position,
                               .marker = TextOf(need["marker"]),
                               .only_for_extra = extra,
                               .extras = TextsOf(need["extra"])});
      if (extra.empty()) package.dependencies.push_back(TextOf(need["name"]));
    }
    return OkStatus();
  }

  Status AddNeeds(TomlView entry, LockedPackage& package) {
    RETURN_IF_ERROR(AddNeeds(entry["dependencies"], "", package));
    for (const auto& [extra, list] : MembersOf(entry["optional-dependencies"])) {
      RETURN_IF_ERROR(AddNeeds(list, extra, package));
      if (package.is_project) AddOnce(lock_.left_out, extra);
    }
    if (!package.is_project) return OkStatus();
    for (const auto& [group, list] : MembersOf(entry["dev-dependencies"])) {
      if (group == "dev") {
        RETURN_IF_ERROR(AddNeeds(list, "", package));
      } else {
        AddOnce(lock_.left_out, group);
      }
    }
    return OkStatus();
  }

  const toml::table& root_;
  const std::vector<TomlView> entries_;
  const std::string& path_;
  std::multimap<std::string, size_t> by_name_;
  Lock lock_{.kind = Lock::Kind::kUv};
};

// A marker may ask whether an extra or a group is chosen, as in "'dev' in dependency_groups".
std::string WithChosenGroups(const std::string& marker, const std::vector<std::string>& groups) {
  return ReplaceAll(
      ReplaceAll(marker, "in dependency_groups", Cat("in ' ", Join(groups, " "), " '")),
      "in extras", "in ''");
}

StatusOr<Lock> ReadPylock(const toml::table& root, const std::string& path) {
  RETURN_IF_ERROR(CheckMajorVersion("pylock.toml", TextOf(root["lock-version"]), 1));
  Lock lock{.kind = Lock::Kind::kPylock,
            .requires_python = TextOf(root["requires-python"]),
            .left_out = TextsOf(root["extras"])};
  const std::vector<std::string> chosen = TextsOf(root["default-groups"]);
  for (const std::string& group : TextsOf(root["dependency-groups"])) {
    if (std::ranges::count(chosen, group) == 0) lock.left_out.push_back(group);
  }
  for (const TomlView entry : ItemsOf(root["packages"])) {
    LockedPackage& package = lock.packages.emplace_back(NamedPackage(entry));
    package.marker = WithChosenGroups(package.marker, chosen);
    package.source = TextOf(entry["index"]);
    package.is_project = TextOf(entry["directory"]["path"]) == ".";
    for (const TomlView wheel : ItemsOf(entry["wheels"])) AddWheel(wheel, "", path, package);
    AddWheel(entry["archive"], "", path, package);
    for (const TomlView need : ItemsOf(entry["dependencies"]))
      package.dependencies.push_back(TextOf(need["name"]));
  }
  return lock;
}

// One for all groups, or one for each. A group that has none takes the package everywhere.
std::string PoetryMarker(TomlView entry) {
  if (!entry["markers"].is_table()) return TextOf(entry["markers"]);
  std::vector<std::string> markers;
  for (const std::string& group : TextsOf(entry["groups"])) {
    if (!entry["markers"][group]) return "";
    markers.push_back(Cat('(', TextOf(entry["markers"][group]), ')'));
  }
  return Join(markers, " or ");
}

StatusOr<Lock> ReadPoetryLock(const toml::table& root, const std::string& path) {
  const TomlView metadata = root["metadata"];
  RETURN_IF_ERROR(
      CheckMajorVersion("poetry.lock", metadata["lock-version"].value_or(std::string("1")), 2));
  Lock lock{.kind = Lock::Kind::kPoetry, .requires_python = TextOf(metadata["python-versions"])};
  if (lock.requires_python.starts_with('^')) lock.requires_python.replace(0, 1, ">=");
  for (const auto& [extra, members] : MembersOf(root["extras"])) lock.left_out.push_back(extra);
  for (const TomlView entry : ItemsOf(root["package"])) {
    if (entry["optional"].value_or(false) && !entry["markers"]) continue;
    LockedPackage& package = lock.packages.emplace_back(NamedPackage(entry));
    package.marker = PoetryMarker(entry);
    const std::string url = TextOf(entry["source"]["url"]);
    const bool is_index = TextOf(entry["source"]["type"]) == "legacy";
    if (is_index) package.source = url;
    const TomlView files =
        entry["files"] ? entry["files"] : metadata["files"][TextOf(entry["name"])];
    for (const TomlView file : ItemsOf(files)) AddWheel(file, is_index ? "" : url, path, package);
    for (const auto& [name, need] : MembersOf(entry["dependencies"]))
      package.dependencies.push_back(name);
  }
  return lock;
}

StatusOr<Lock> ReadPdmLock(const toml::table& root, const std::string& path) {
  const TomlView metadata = root["metadata"];
  RETURN_IF_ERROR(CheckMajorVersion("pdm.lock", TextOf(metadata["lock_version"]), 4));
  Lock lock{.kind = Lock::Kind::kPdm,
            .requires_python = TextOf(metadata["targets"][0]["requires_python"])};
  for (const TomlView entry : ItemsOf(root["package"])) {
    LockedPackage& package = lock.packages.emplace_back(NamedPackage(entry));
    for (const TomlView file : ItemsOf(entry["files"]))
      AddWheel(file, TextOf(entry["url"] ? entry["url"] : entry["path"]), path, package);
    package.dependencies = TextsOf(entry["dependencies"]);
  }
  return lock;
}

std::string_view LockCommandOfManifest(const toml::table& root) {
  if (root["workspace"] || root["project"]["channels"] || root["tool"]["pixi"]) return "pixi lock";
  if (root["tool"]["poetry"]) return "poetry lock";
  return root["tool"]["pdm"] ? "pdm lock" : "uv lock";
}

}  // namespace

StatusOr<Lock> ParseTomlLock(std::string_view text, const std::string& path) {
  ASSIGN_OR_RETURN(const toml::table root, ParseToml(text));
  if (ItemsOf(root["package"]).size() + ItemsOf(root["packages"]).size() > limits::kLockedPackages)
    return OverLimit("it has more than ", Grouped(limits::kLockedPackages), " packages");
  if (root["lock-version"]) return ReadPylock(root, path);
  if (root["metadata"]["lock_version"]) return ReadPdmLock(root, path);
  if (root["metadata"]["content-hash"]) return ReadPoetryLock(root, path);
  if (root["version"].is_integer()) return UvLockReader(root, path).Read();
  if (root["package"].is_array() || root["packages"].is_array())
    return Invalid("it does not say which kind of lock file it is, as if a part were cut off");
  return Invalid("it is a project's manifest, which fixes no versions: run `",
                 LockCommandOfManifest(root), "`, and give the lock file");
}

}  // namespace symdb
