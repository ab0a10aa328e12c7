// pixi.lock, as `pixi install` reads it: the environment "default", for the first of its platforms
// that the machine can run.
#include <algorithm>
#include <map>

#include "core/base/limits.h"
#include "core/base/sort_stably.h"
#include "installers/locks/formats.h"
#include "installers/project/manifest.h"

namespace symdb {
namespace {

std::string PlaceOfEntry(const YAML::Node& entry) {
  for (const char* key : {"conda", "pypi", "conda_source", "url", "path"}) {
    if (std::string place = TextOf(MemberOf(entry, key)); !place.empty()) return place;
  }
  return "";
}

// A folder, a repository or a source archive.
LockedPackage UnbuiltPixiPackage(const std::string& place, const YAML::Node& record) {
  using enum LockedPackage::Origin;
  LockedPackage package{.name = NormalizeName(TextOf(MemberOf(record, "name"))),
                        .version = TextOf(MemberOf(record, "version")),
                        .lists_files = true};
  if (package.name.empty()) package.name = place.substr(0, place.find_first_of("[ "));
  if (!Contains(place, "://")) package.origin = kFolder;
  if (place == "." || place == "./" || place.ends_with("@ .")) package.origin = kProject;
  if (place.starts_with("git+") || place.starts_with("direct+")) package.origin = kAddress;
  return package;
}

LockedPackage PixiPackage(const std::string& place, const YAML::Node& record,
                          const ListOrigin& origin) {
  std::string_view plain = place;
  const bool is_direct = ConsumePrefix(plain, "direct+");
  std::optional<LockedFile> file = LockedFile::At(origin.AddressOf(std::string(plain)));
  if (!file) return UnbuiltPixiPackage(place, record);
  file->info.sha256 = Sha256In(TextOf(MemberOf(record, "sha256")));
  file->info.size = ParseUnsigned(TextOf(MemberOf(record, "size"))).value_or(0);
  LockedPackage package = PackageOfFile(*file);
  if (is_direct) package.origin = LockedPackage::Origin::kAddress;
  package.has_record = package.ecosystem == Ecosystem::kConda;
  if (!package.has_record) package.source = TextOf(MemberOf(record, "index"));
  package.dependencies =
      TextsOf(MemberOf(record, package.has_record ? "depends" : "requires_dist"));
  package.constraints = TextsOf(MemberOf(record, "constrains"));
  return package;
}

// About what it takes in memory.
uint64_t BytesOf(const LockedPackage& package) {
  uint64_t bytes = package.name.size() + package.version.size();
  for (const auto* texts : {&package.dependencies, &package.constraints}) {
    for (const std::string& text : *texts) bytes += sizeof(std::string) + text.size();
  }
  return bytes;
}

// From version 7 on, a platform may have a name of its own. Nothing if symdb reads no such
// platform.
std::optional<LockVariant> PixiVariant(const std::string& name, const YAML::Node& described) {
  const std::string subdir = TextOf(MemberOf(described, "subdir"));
  const std::vector<Platform> platforms = ClaimedPlatforms(subdir.empty() ? name : subdir);
  if (platforms.empty()) return std::nullopt;
  LockVariant variant{name, platforms[0]};
  for (const std::string& need : TextsOf(MemberOf(described, "virtual-packages"))) {
    std::string_view text = need;
    variant.needs_cuda |= text.starts_with("__cuda=");
    if (ConsumePrefix(text, "__glibc=2."))
      variant.least_glibc = ParseUnsigned(ConsumeWhile(text, IsDigit)).value_or(0);
  }
  return variant;
}

// The lock sorts its platforms by name, and it is the manifest's order that counts. An entry there
// that has no name is known by its subdir and by whether it asks for CUDA.
void SortAsInManifest(const ListOrigin& origin, std::vector<LockVariant>& variants) {
  const toml::table manifest =
      origin.is_foreign ? toml::table()
                        : TomlOrNothing(PixiManifestIn(std::string(DirName(origin.path))));
  const std::vector<TomlView> entries = ItemsOf(PixiTablesOf(manifest)["workspace"]["platforms"]);
  SortStably(variants, {}, [&entries](const LockVariant& variant) {
    const auto is_it = [&variant](TomlView entry) {
      if (entry["name"]) return TextOf(entry["name"]) == variant.name;
      const std::string subdir = TextOf(entry.is_table() ? entry["platform"] : entry);
      return ClaimedPlatforms(subdir) == std::vector{variant.platform} &&
             static_cast<bool>(entry["cuda"]) == variant.needs_cuda;
    };
    return std::pair(std::ranges::find_if(entries, is_it) - entries.begin(), !variant.needs_cuda);
  });
}

}  // namespace

StatusOr<Lock> ReadPixiLock(const YAML::Node& root, const ListOrigin& origin) {
  RETURN_IF_ERROR(CheckMajorVersion("pixi.lock", TextOf(MemberOf(root, "version")), 7));
  std::map<std::string, YAML::Node> records;
  for (const YAML::Node& record : ItemsOf(MemberOf(root, "packages")))
    records.emplace(PlaceOfEntry(record), record);
  std::map<std::string, YAML::Node> platforms;
  for (const YAML::Node& platform : ItemsOf(MemberOf(root, "platforms")))
    platforms.emplace(TextOf(MemberOf(platform, "name")), platform);

  Lock lock{.kind = Lock::Kind::kPixi};
  const YAML::Node environments = MemberOf(root, "environments");
  for (const auto& [name, environment] : MembersOf(environments)) {
    if (name != "default") lock.left_out.push_back(name);
  }
  uint64_t bytes = 0;  // A record is copied for each platform that names it.
  for (const auto& [name, entries] :
       MembersOf(MemberOf(MemberOf(environments, "default"), "packages"))) {
    const std::optional<LockVariant> variant = PixiVariant(name, platforms[name]);
    if (!variant) continue;
    lock.variants.push_back(*variant);
    for (const YAML::Node& entry : ItemsOf(entries)) {
      const std::string place = PlaceOfEntry(entry);
      if (!records.contains(place))
        return Invalid("it has no record of ", place, ", as if cut short");
      LockedPackage& package =
          lock.packages.emplace_back(PixiPackage(place, records[place], origin));
      package.variant = name;
      package.line = LineOf(entry);
      bytes += BytesOf(package);
      if (bytes > limits::kLockBytes)
        return OverLimit("its packages' records pass the limit of ", Grouped(limits::kLockBytes),
                         " bytes");
    }
  }
  SortAsInManifest(origin, lock.variants);
  return lock;
}

}  // namespace symdb
