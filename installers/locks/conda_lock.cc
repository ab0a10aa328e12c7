// conda-lock.yml, as `conda-lock install` reads it: the categories "main" and "dev".
#include "core/base/add_once.h"
#include "installers/locks/formats.h"
#include "installers/project/declarations.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

LockedPackage CondaLockPackage(const YAML::Node& entry, const ListOrigin& origin) {
  const std::string written = TextOf(MemberOf(entry, "url"));
  const std::string url = origin.is_foreign ? written : WithVariables(written, /*bare=*/true);
  std::optional<LockedFile> file = LockedFile::At(origin.AddressOf(url));
  if (!file) {
    return {.name = NormalizeName(TextOf(MemberOf(entry, "name"))),
            .version = TextOf(MemberOf(entry, "version")),
            .lists_files = true};
  }
  file->info.sha256 = Sha256In(TextOf(MemberOf(MemberOf(entry, "hash"), "sha256")));
  LockedPackage package = PackageOfFile(*file);
  // Its dependencies lack their builds, so they count only while the package is not indexed.
  for (const auto& [name, range] : MembersOf(MemberOf(entry, "dependencies")))
    package.dependencies.push_back(name);
  return package;
}

}  // namespace

StatusOr<Lock> ReadCondaLock(const YAML::Node& root, const ListOrigin& origin) {
  RETURN_IF_ERROR(CheckMajorVersion("conda-lock.yml", TextOf(MemberOf(root, "version")), 2));
  Lock lock{.kind = Lock::Kind::kCondaLock};
  for (const YAML::Node& entry : ItemsOf(MemberOf(root, "package"))) {
    const std::string marker = MarkerOfSubdir(TextOf(MemberOf(entry, "platform")));
    if (marker.empty()) continue;
    std::vector<std::string> categories = TextsOf(MemberOf(entry, "categories"));
    if (categories.empty()) categories = {TextOf(MemberOf(entry, "category"))};
    bool is_installed = false;
    for (const std::string& category : categories) {
      const bool is_default = category.empty() || category == "main" || category == "dev";
      if (!is_default) AddOnce(lock.left_out, category);
      is_installed = is_installed || is_default;
    }
    LockedPackage& package = lock.packages.emplace_back(CondaLockPackage(entry, origin));
    package.marker = is_installed ? marker : std::string(kNeverMarker);
    package.line = LineOf(entry);
  }
  return lock;
}

}  // namespace symdb
