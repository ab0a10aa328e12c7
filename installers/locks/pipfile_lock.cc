// Pipfile.lock, as `pipenv sync` reads it: the category "default". A package comes from the source
// that it names, and otherwise from the first.
#include <map>

#include "installers/locks/formats.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

// For a package that has no version: a file, a repository or a folder.
void SetPipfileOrigin(const YAML::Node& entry, const ListOrigin& origin, LockedPackage& package) {
  const std::string path = TextOf(MemberOf(entry, "path"));
  const std::string place = path.empty() ? TextOf(MemberOf(entry, "file")) : path;
  const bool is_local = !place.empty() && !Contains(place, "://");
  package.lists_files = true;
  package.origin = is_local ? LockedPackage::Origin::kFolder : LockedPackage::Origin::kAddress;
  if (place == "." || place == "./") package.origin = LockedPackage::Origin::kProject;
  std::optional<LockedFile> file = LockedFile::At(origin.AddressOf(place));
  if (!file) return;
  if (package.hashes.size() == 1) file->info.sha256 = package.hashes[0];
  package.origin = LockedPackage::Origin::kAddress;
  package.version = file->info.version;
  package.files = {*std::move(file)};
}

}  // namespace

StatusOr<Lock> ReadPipfileLock(const YAML::Node& root, const ListOrigin& origin) {
  const YAML::Node meta = MemberOf(root, "_meta");
  const std::string spec = TextOf(MemberOf(meta, "pipfile-spec"));
  RETURN_IF_ERROR(CheckMajorVersion("Pipfile.lock", spec.empty() ? "6" : spec, 6));
  Lock lock{.kind = Lock::Kind::kPipfile};
  for (const char* key : {"python_version", "python_full_version"}) {
    const StatusOr<PythonVersion> python =
        PythonVersion::Parse(TextOf(MemberOf(MemberOf(meta, "requires"), key)));
    if (python.ok()) lock.python = *python;
  }
  std::map<std::string, std::string> sources;  // The first is also under the empty name.
  for (const YAML::Node& source : ItemsOf(MemberOf(meta, "sources"))) {
    const std::string written = TextOf(MemberOf(source, "url"));
    const std::string url = origin.is_foreign ? written : WithVariables(written, /*bare=*/true);
    for (const std::string& name : {TextOf(MemberOf(source, "name")), std::string()})
      sources.emplace(name, url);
  }
  for (const auto& [category, entries] : MembersOf(root)) {
    if (category != "_meta" && category != "default" && entries.size() > 0)
      lock.left_out.push_back(category);
  }
  for (const auto& [name, entry] : MembersOf(MemberOf(root, "default"))) {
    LockedPackage& package = lock.packages.emplace_back();
    package = {.name = NormalizeName(name),
               .marker = TextOf(MemberOf(entry, "markers")),
               .line = LineOf(entry),
               .hashes = Sha256sIn(TextsOf(MemberOf(entry, "hashes")))};
    const std::string pin = TextOf(MemberOf(entry, "version"));
    if (pin.empty() || MemberOf(entry, "git").IsScalar() || MemberOf(entry, "file").IsScalar()) {
      SetPipfileOrigin(entry, origin, package);
      continue;
    }
    package.version = pin.substr(std::min(pin.find_first_not_of('='), pin.size()));
    package.source = sources[TextOf(MemberOf(entry, "index"))];
  }
  return lock;
}

}  // namespace symdb
