// conda's environment file, its lists of specifications and of addresses, and pixi.lock.
#include <map>

#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/documents/documents.h"
#include "core/packaging/url.h"
#include "indexer/lists/formats.h"
#include "indexer/settings/surroundings.h"

namespace symdb {
namespace {

LockedPackage PackageOfFile(const LockedFile& file) {
  const ArtifactInfo& info = file.info;
  return {.ecosystem = info.ecosystem,
          .name = info.name,
          .version = info.version,
          .build = info.ecosystem == Ecosystem::kConda ? info.build : "",
          .source = info.source,
          .lists_files = true,
          .files = {file}};
}

// The marker that holds on just the platform of a conda subdir. Empty if symdb reads no such.
std::string MarkerOfSubdir(std::string_view subdir) {
  const std::vector<Platform> platforms = ClaimedPlatforms(subdir);
  if (platforms.empty()) return "";
  constexpr std::array kSystems = {"linux", "darwin", "win32"};
  return Cat("sys_platform == '", kSystems[static_cast<size_t>(platforms[0].os)],
             "' and platform_machine ", platforms[0].arch == Arch::kX86 ? "in" : "not in",
             " 'x86_64 AMD64'");
}

std::string PlaceOfEntry(const YAML::Node& entry) {
  for (const char* key : {"conda", "pypi", "conda_source", "url", "path"}) {
    if (std::string place = TextOf(MemberOf(entry, key)); !place.empty()) return place;
  }
  return "";
}

LockedPackage PixiPackage(const std::string& place, const YAML::Node& record,
                          const std::string& path) {
  std::string_view plain = place;
  ConsumePrefix(plain, "direct+");
  std::optional<LockedFile> file = LockedFile::At(AddressFrom(path, std::string(plain)));
  if (!file) {
    return {.name = NormalizeName(TextOf(MemberOf(record, "name"))),
            .version = TextOf(MemberOf(record, "version")),
            .is_project = place == "." || place == "./",
            .lists_files = true};
  }
  file->info.sha256 = Sha256In(TextOf(MemberOf(record, "sha256")));
  file->info.size = ParseUnsigned(TextOf(MemberOf(record, "size"))).value_or(0);
  LockedPackage package = PackageOfFile(*file);
  package.has_record = package.ecosystem == Ecosystem::kConda;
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

}  // namespace

Status ParseCondaEnvironment(const std::string& text, const std::string& path, PackageList& list) {
  ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
  const YAML::Node dependencies = MemberOf(root, "dependencies");
  if (!dependencies.IsSequence() && !dependencies.IsNull())
    return Invalid("its dependencies are no list: each needs a line that starts with \"- \"");
  for (const std::string& channel : TextsOf(MemberOf(root, "channels"))) {
    if (channel != "nodefaults")
      list.channels.push_back(list.is_foreign ? channel : WithVariables(channel, /*bare=*/true));
  }
  for (const YAML::Node& item : ItemsOf(dependencies)) {
    if (item.IsScalar()) list.conda.push_back(item.Scalar());
    for (const auto& [key, value] : MembersOf(item)) {
      if (key == "pip") {
        RETURN_IF_ERROR(ParsePipRequirements(Join(TextsOf(value), "\n"), path, list));
      } else if (key == "sel(linux)" || key == "sel(unix)") {
        list.conda.push_back(TextOf(value));
      } else if (key != "sel(osx)" && key != "sel(win)") {
        return Invalid("\"", key, ":\" means nothing among its dependencies");
      }
    }
  }
  return OkStatus();
}

void ParseCondaSpecs(std::string_view text, PackageList& list) {
  for (std::string_view line : Split(text, '\n')) {
    line = Trim(line.substr(0, line.find('#')));
    if (line.ends_with("=pypi_0")) {  // conda lists what pip installed in its own syntax.
      const std::vector<std::string_view> parts = Split(line, '=');
      list.wheels.push_back(Cat(parts[0], "==", parts[1]));
    } else if (!line.empty()) {
      (Contains(line, "/") && !Contains(line, "::") ? list.places : list.conda).emplace_back(line);
    }
  }
}

StatusOr<Lock> ParseExplicitList(std::string_view text, const std::string& path, bool is_foreign) {
  Lock lock{.kind = Lock::Kind::kCondaList};
  for (std::string_view line : Split(text, '\n')) {
    line = Trim(line);
    if (line.empty() || line.starts_with('#') || line == "@EXPLICIT") continue;
    const std::string place =
        is_foreign ? std::string(Words(line)[0]) : WithVariables(Words(line)[0], /*bare=*/true);
    const size_t fragment = std::min(place.find('#'), place.size());
    std::optional<LockedFile> file = LockedFile::At(AddressFrom(path, place.substr(0, fragment)));
    if (!file) return Invalid(WithoutCredentials(line), " is no address of a conda package");
    if (fragment < place.size()) file->info.sha256 = Sha256In(place.substr(fragment + 1));
    lock.packages.push_back(PackageOfFile(*file));
  }
  return lock;
}

StatusOr<Lock> ParsePixiLock(const std::string& text, const std::string& path) {
  constexpr uint64_t kNewestVersion = 7;
  ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
  const std::string version = TextOf(MemberOf(root, "version"));
  if (ParseUnsigned(version).value_or(UINT64_MAX) > kNewestVersion)
    return Invalid("it is a pixi.lock of version '", version, "', and symdb reads up to ",
                   kNewestVersion);
  std::map<std::string, YAML::Node> records;
  for (const YAML::Node& record : ItemsOf(MemberOf(root, "packages")))
    records.emplace(PlaceOfEntry(record), record);
  std::map<std::string, std::string> subdirs;  // Of the platforms that have names of their own.
  for (const YAML::Node& platform : ItemsOf(MemberOf(root, "platforms")))
    subdirs[TextOf(MemberOf(platform, "name"))] = TextOf(MemberOf(platform, "subdir"));

  Lock lock{.kind = Lock::Kind::kPixi};
  const YAML::Node environments = MemberOf(root, "environments");
  for (const auto& [name, environment] : MembersOf(environments)) {
    if (name != "default") lock.left_out.push_back(name);
  }
  uint64_t bytes = 0;  // A record is copied for each platform that names it.
  const YAML::Node lists = MemberOf(MemberOf(environments, "default"), "packages");
  for (const auto& [platform, entries] : MembersOf(lists)) {
    const std::string marker =
        MarkerOfSubdir(subdirs[platform].empty() ? platform : subdirs[platform]);
    if (marker.empty()) continue;
    for (const YAML::Node& entry : ItemsOf(entries)) {
      const std::string place = PlaceOfEntry(entry);
      if (!records.contains(place))
        return Invalid("it has no record of ", WithoutCredentials(place), ", as if cut short");
      lock.packages.push_back(PixiPackage(place, records[place], path));
      lock.packages.back().marker = marker;
      bytes += BytesOf(lock.packages.back());
      if (bytes > limits::kLockBytes)
        return OverLimit("its packages' records pass the limit of ", Grouped(limits::kLockBytes),
                         " bytes");
    }
  }
  return lock;
}

}  // namespace symdb
