// pylock.toml (PEP 751). A marker may ask whether an extra or a group is chosen, as in
// "'dev' in dependency_groups".
#include "installers/locks/formats.h"

namespace symdb {
namespace {

LockedPackage::Origin OriginInPylock(TomlView entry) {
  using enum LockedPackage::Origin;
  if (TextOf(entry["directory"]["path"]) == ".") return kProject;
  if (entry["directory"]) return kFolder;
  return entry["vcs"] || entry["archive"] ? kAddress : kUnknown;
}

}  // namespace

StatusOr<Lock> ReadPylock(const toml::table& root, const ListOrigin& origin) {
  RETURN_IF_ERROR(CheckMajorVersion("pylock.toml", TextOf(root["lock-version"]), 1));
  Lock lock{.kind = Lock::Kind::kPylock,
            .environments = TextsOf(root["environments"]),
            .left_out = TextsOf(root["extras"])};
  SetRequiredPython(TextOf(root["requires-python"]), lock);
  for (const std::string& group : TextsOf(root["default-groups"]))
    lock.chosen.groups.insert(NormalizeName(group));
  for (const std::string& group : TextsOf(root["dependency-groups"])) {
    if (!lock.chosen.groups.contains(NormalizeName(group))) lock.left_out.push_back(group);
  }
  for (const TomlView entry : ItemsOf(root["packages"])) {
    LockedPackage& package = lock.packages.emplace_back(NamedPackage(entry));
    package.source = TextOf(entry["index"]);
    package.origin = OriginInPylock(entry);
    for (const TomlView wheel : ItemsOf(entry["wheels"])) AddWheel(wheel, "", origin, package);
    AddWheel(entry["archive"], "", origin, package);
    for (const TomlView need : ItemsOf(entry["dependencies"]))
      package.dependencies.push_back(TextOf(need["name"]));
  }
  return lock;
}

}  // namespace symdb
