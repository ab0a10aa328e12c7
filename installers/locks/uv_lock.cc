// uv.lock, as `uv sync` in its folder reads it. That installs the root project with its default
// groups. If the root is no project, it installs every member of the workspace. A script's lock has
// its requirements under [manifest].
#include <algorithm>
#include <map>

#include "core/base/add_once.h"
#include "core/packaging/url.h"
#include "installers/locks/formats.h"
#include "installers/locks/selection.h"
#include "installers/project/manifest.h"

namespace symdb {
namespace {

class UvLockReader {
 public:
  UvLockReader(const toml::table& root, const ListOrigin& origin)
      : root_(root),
        entries_(ItemsOf(root["package"])),
        origin_(origin),
        manifest_(TomlOrNothing(origin.ManifestPath())) {}

  StatusOr<Lock> Read() {
    RETURN_IF_ERROR(CheckMajorVersion("uv.lock", Cat(root_["version"].value_or(0)), 1));
    SetRequiredPython(TextOf(root_["requires-python"]), lock_);
    lock_.environments = TextsOf(root_["supported-markers"]);
    for (const std::string& member : TextsOf(root_["manifest"]["members"])) members_.insert(member);
    for (const TomlView entry : entries_) AddPackage(entry);
    for (size_t i = 0; i < entries_.size(); ++i)
      RETURN_IF_ERROR(AddNeeds(entries_[i], lock_.packages[i]));
    RETURN_IF_ERROR(AddRoots());
    for (const TomlView set : ItemsOf(root_["conflicts"])) {
      lock_.conflicts.emplace_back();
      for (const TomlView item : ItemsOf(set)) RETURN_IF_ERROR(AddConflictingPart(item));
    }
    return std::move(lock_);
  }

 private:
  using Origin = LockedPackage::Origin;

  static bool IsRoot(TomlView entry) {
    return TextOf(entry["source"]["editable"]) == "." || TextOf(entry["source"]["virtual"]) == ".";
  }

  Origin OriginOf(TomlView entry) const {
    const TomlView source = entry["source"];
    if (IsRoot(entry) || members_.contains(TextOf(entry["name"]))) return Origin::kProject;
    if (source["editable"] || source["directory"] || source["virtual"]) return Origin::kFolder;
    return source["git"] || source["url"] || source["path"] ? Origin::kAddress : Origin::kUnknown;
  }

  void AddPackage(TomlView entry) {
    by_name_.emplace(TextOf(entry["name"]), lock_.packages.size());
    LockedPackage& package = lock_.packages.emplace_back(NamedPackage(entry));
    package.origin = OriginOf(entry);
    const std::vector<std::string> forks = TextsOf(entry["resolution-markers"]);
    if (!forks.empty()) package.marker = Cat('(', Join(forks, ") or ("), ')');
    // A folder of wheels stands as a registry too, and their paths are relative to it.
    const std::string registry = TextOf(entry["source"]["registry"]);
    const bool is_folder = !registry.empty() && !Contains(registry, "://");
    package.source = is_folder ? Cat(kFindLinksMark, origin_.AddressOf(registry)) : registry;
    for (const TomlView wheel : ItemsOf(entry["wheels"])) {
      AddWheel(wheel, TextOf(entry["source"]["path"]), origin_, package);
      if (is_folder && wheel["path"] && !package.files.empty())
        package.files.back().url =
            Cat(origin_.AddressOf(registry), '/', PercentEncode(TextOf(wheel["path"]), "/+"));
    }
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

  Status AddNeeds(TomlView list, const std::string& extra, std::vector<LockedNeed>& needs) const {
    for (const TomlView need : ItemsOf(list)) {
      ASSIGN_OR_RETURN(const size_t position, Find(need));
      needs.push_back({.name = TextOf(need["name"]),
                       .package = position,
                       .marker = TextOf(need["marker"]),
                       .only_for_extra = extra,
                       .extras = TextsOf(need["extra"])});
    }
    return OkStatus();
  }

  Status AddNeeds(TomlView entry, LockedPackage& package) const {
    RETURN_IF_ERROR(AddNeeds(entry["dependencies"], "", package.needs));
    for (const LockedNeed& need : package.needs) package.dependencies.push_back(need.name);
    for (const auto& [extra, list] : MembersOf(entry["optional-dependencies"]))
      RETURN_IF_ERROR(AddNeeds(list, extra, package.needs));
    return OkStatus();
  }

  // A recent uv also writes the setting into the lock, as the `default-groups` of `own`.
  bool IsDefaultGroup(const std::string& group, TomlView own) {
    TomlView setting = manifest_.at_path("tool.uv.default-groups");
    if (!setting) setting = own["default-groups"];
    if (std::ranges::count(UvDefaultGroups(setting, {group}), group) > 0) return true;
    AddOnce(lock_.left_out, group);
    return false;
  }

  Status AddProject(size_t position, TomlView settings) {
    const TomlView entry = entries_[position];
    const std::string& name = lock_.packages[position].name;
    lock_.roots->push_back({.name = name, .package = position});
    lock_.chosen.extras.insert(UvConflictName("project", name, ""));
    for (const auto& [extra, list] : MembersOf(entry["optional-dependencies"]))
      AddOnce(lock_.left_out, extra);
    for (const auto& [group, list] : MembersOf(entry["dev-dependencies"])) {
      if (!IsDefaultGroup(group, settings)) continue;
      lock_.chosen.extras.insert(UvConflictName("group", name, group));
      RETURN_IF_ERROR(AddNeeds(list, "", *lock_.roots));
    }
    return OkStatus();
  }

  // These name no version. The markers of a package's forks tell which is meant.
  void AddRequirements(TomlView list) {
    for (const TomlView one : ItemsOf(list)) {
      lock_.roots->push_back({.name = TextOf(one["name"]),
                              .ranges = {TextOf(one["specifier"])},
                              .marker = TextOf(one["marker"]),
                              .extras = TextsOf(one["extras"])});
    }
  }

  Status AddRoots() {
    const TomlView manifest = root_["manifest"];
    const auto root = std::ranges::find_if(entries_, IsRoot);
    const bool has_root = root != entries_.end() && !manifest["requirements"];
    if (!has_root && members_.empty() && !manifest["requirements"] &&
        !manifest["dependency-groups"])
      return OkStatus();
    lock_.roots.emplace();
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (lock_.packages[i].origin != Origin::kProject || manifest["requirements"]) continue;
      if (!has_root || IsRoot(entries_[i])) {
        RETURN_IF_ERROR(AddProject(i, has_root ? *root : manifest));
      } else {
        AddOnce(lock_.left_out, lock_.packages[i].name);
      }
    }
    AddRequirements(manifest["requirements"]);
    for (const auto& [group, list] : MembersOf(manifest["dependency-groups"])) {
      if (IsDefaultGroup(group, manifest)) AddRequirements(list);
    }
    return OkStatus();
  }

  Status AddConflictingPart(TomlView item) {
    const std::string package = TextOf(item["package"]);
    const auto found = by_name_.find(package);
    const char* kind = item["extra"] ? "extra" : "group";
    if (found == by_name_.end() || !item[kind]) return OkStatus();
    const TomlView entry = entries_[found->second];
    const std::string name = TextOf(item[kind]);
    ConflictingPart& added = lock_.conflicts.back().emplace_back();
    added.part = {item["extra"] ? Declaration::Place::kExtra : Declaration::Place::kGroup, name,
                  IsRoot(entry) ? "" : package};
    added.marker_name = UvConflictName(kind, package, name);
    return AddNeeds(entry[item["extra"] ? "optional-dependencies" : "dev-dependencies"][name], "",
                    added.roots);
  }

  const toml::table& root_;
  const std::vector<TomlView> entries_;
  const ListOrigin& origin_;
  const toml::table manifest_;
  std::set<std::string> members_;
  std::multimap<std::string, size_t> by_name_;
  Lock lock_{.kind = Lock::Kind::kUv};
};

}  // namespace

StatusOr<Lock> ReadUvLock(const toml::table& root, const ListOrigin& origin) {
  return UvLockReader(root, origin).Read();
}

}  // namespace symdb
