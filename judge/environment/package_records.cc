#include "judge/environment/package_records.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "core/abi/library_name.h"
#include "core/base/json_input.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/packaging/headers.h"
#include "core/packaging/package_file_name.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

struct CondaRecord {
  InstalledPackage package;
  std::vector<std::string> dist_infos;  // Its own, which must not count a second time.
};

void NoteModule(std::string_view in_site, InstalledPackage& package) {
  constexpr ptrdiff_t kDeepestNamespace = 2;
  if (in_site.starts_with("..")) return;
  if (ConsumeSuffix(in_site, "/__init__.py")) {
    if (std::ranges::count(in_site, '/') <= kDeepestNamespace) package.modules.emplace(in_site);
  } else if (!Contains(in_site, "/") &&
             (in_site.ends_with(".py") || in_site.ends_with(".so") || in_site.ends_with(".pyd"))) {
    package.modules.emplace(in_site.substr(0, in_site.find('.')));
  }
}

// Each of NVIDIA's wheels has nvidia/__init__.py, and a folder of its own below it. Two that have
// the same folder there, or none, overwrite each other.
void LeaveOutNamespaces(std::vector<InstalledPackage>& packages) {
  std::map<std::string, std::vector<InstalledPackage*>> owners;
  for (InstalledPackage& package : packages) {
    for (const std::string& module : package.modules) owners[module].push_back(&package);
  }
  for (const auto& [module, sharers] : owners) {
    if (sharers.size() < 2) continue;
    size_t overlaps = 0;
    std::set<const InstalledPackage*> with_own_folder;
    for (auto inner = owners.lower_bound(module + '/');
         inner != owners.end() && IsUnder(inner->first, module); ++inner) {
      overlaps += size_t{inner->second.size() > 1};
      if (inner->second.size() == 1) with_own_folder.insert(inner->second[0]);
    }
    const auto has_own_folder = [&](const InstalledPackage* one) {
      return with_own_folder.contains(one);
    };
    if (overlaps > 0 || !std::ranges::all_of(sharers, has_own_folder)) continue;
    for (InstalledPackage* package : sharers) package->modules.erase(module);
  }
}

// Leaves only the outermost. A package with no __init__.py at all is known by those of its
// folders that it has alone. `folders` are those of all packages.
void SettleModules(InstalledPackage& package, const std::multiset<std::string_view>& folders) {
  const std::set<std::string> all = package.modules;
  std::erase_if(package.modules, [&all](const std::string& module) {
    const std::string parent(DirName(module));
    return all.contains(parent) || all.contains(std::string(DirName(parent)));
  });
  if (!all.empty()) return;
  for (const std::string& folder : package.folders) {
    if (!Contains(BaseName(folder), ".") && folders.count(folder) == 1)
      package.modules.emplace(BaseName(folder));
  }
}

void NoteFolder(std::string_view in_site, InstalledPackage& package) {
  NoteModule(in_site, package);
  const size_t slash = in_site.find('/');
  if (slash == std::string_view::npos || in_site.starts_with("..")) return;
  const std::string_view top = in_site.substr(0, slash);
  if (top != "__pycache__" &&
      (package.folders.empty() || BaseName(*package.folders.rbegin()) != top))
    package.folders.insert(JoinPath(package.site, top));
}

CondaRecord ReadCondaRecord(std::string json, const std::string& prefix, const std::string& site) {
  CondaRecord record{
      {.info = {.ecosystem = Ecosystem::kConda}, .installer = "conda", .site = site}};
  InstalledPackage& package = record.package;
  const std::string in_prefix = site.substr(std::min(site.size(), prefix.size() + 1)) + '/';
  std::string channel;
  std::map<std::string, RecordedFile> files;
  struct {
    std::string_view path, sha256, installed_sha256, size;
    bool rewritten = false;
    bool link = false;
  } entry;
  const Status status =
      VisitJson(std::move(json), [&](std::string_view key, std::string_view value) {
        if (ConsumePrefix(key, "paths_data.paths[]")) {
          if (key == "._path") entry.path = value;
          if (key == ".sha256") entry.sha256 = value;
          if (key == ".sha256_in_prefix") entry.installed_sha256 = value;
          if (key == ".size_in_bytes") entry.size = value;
          if (key == ".prefix_placeholder") entry.rewritten = true;
          if (key == ".path_type") entry.link = value == "softlink";
          if (!key.empty()) return;
          if (NamedLikeSharedLibrary(entry.path) && !entry.link) {
            RecordedFile& file = files[JoinPath(prefix, entry.path)];
            file.sha256 =
                FromHex(entry.installed_sha256.empty() && !entry.rewritten ? entry.sha256
                                                                           : entry.installed_sha256)
                    .value_or("");
            file.size = ParseUnsigned(entry.size).value_or(0);
          }
          entry = {};
        } else if (key == "files[]") {
          if (NamedLikeSharedLibrary(value) || value.starts_with("bin/python"))
            files[JoinPath(prefix, value)];
          if (value.ends_with(".dist-info/METADATA") || value.ends_with(".egg-info/PKG-INFO"))
            record.dist_infos.push_back(JoinPath(prefix, DirName(value)));
          if (ConsumePrefix(value, in_prefix)) NoteFolder(value, package);
        } else {
          if (key == "name") package.info.name = value;
          if (key == "version") package.info.version = value;
          if (key == "build") package.info.build = value;
          if (key == "build_number") package.info.build_number = ParseUnsigned(value).value_or(0);
          if (key == "channel") channel = ChannelName(value);
          if (key == "url" && Contains(value, "://"))
            package.address = ChannelName(DirName(WithoutCredentials(value)));
          if (key == "depends[]") package.dependencies.emplace_back(value);
          if (key == "constrains[]") package.constraints.emplace_back(value);
        }
      });
  if (!status.ok()) return {};
  if (package.address.empty() && Contains(channel, "://")) package.address = channel;
  package.info.source = PublicAddress(channel);
  package.published = package.address.starts_with("http");
  for (auto& [path, file] : files)
    package.libraries.push_back({path, std::move(file.sha256), file.size});
  return record;
}

// A line of RECORD is CSV, in which only the path can need quotes.
void ReadRecordLine(std::string_view line, InstalledPackage& package) {
  const size_t second = line.rfind(',');
  const size_t first = second == 0 || second == std::string_view::npos
                           ? std::string_view::npos
                           : line.rfind(',', second - 1);
  if (first == std::string_view::npos) return;
  std::string_view path = line.substr(0, first);
  if (ConsumePrefix(path, "\"")) ConsumeSuffix(path, "\"");
  NoteFolder(path, package);
  if (!NamedLikeSharedLibrary(path)) return;
  RecordedFile file{NormalPath(JoinPath(package.site, ReplaceAll(path, "\"\"", "\""))), "",
                    ParseUnsigned(line.substr(second + 1)).value_or(0)};
  std::string_view hash = line.substr(first + 1, second - first - 1);
  if (ConsumePrefix(hash, "sha256=") &&
      (!absl::WebSafeBase64Unescape({hash.data(), hash.size()}, &file.sha256) ||
       file.sha256.size() != 32))
    file.sha256.clear();
  package.libraries.push_back(std::move(file));
}

// By its direct_url.json. A wheel on the disk may well have been downloaded from an index.
bool IsFromNoIndex(const std::string& json) {
  std::string url;
  const Status read = VisitJson(json, [&url](std::string_view key, std::string_view value) {
    if (key == "url") url = value;
  });
  return read.ok() && !url.empty() && !(url.starts_with("file:") && url.ends_with(".whl"));
}

bool IsBrokenLink(Tree& tree, const std::string& path) {
  return tree.Find(path) == nullptr && std::ranges::count(tree.List(std::string(DirName(path))),
                                                          BaseName(path), &Tree::Entry::name) > 0;
}

InstalledPackage ReadDistInfo(Tree& tree, const std::string& folder) {
  const Headers metadata(tree.Text(folder + "/METADATA"));
  InstalledPackage package{
      .info = {.name = NormalizeName(metadata.First("name")), .version = metadata.First("version")},
      .installer = std::string(Trim(tree.Text(folder + "/INSTALLER"))),
      .site = std::string(DirName(folder)),
      .dependencies = metadata.All("requires-dist")};
  package.record = folder + "/RECORD";
  package.metadata = folder + "/METADATA";
  // Its files may be links into a cache that is gone.
  if (const std::vector<std::string_view> parts = Split(BaseName(folder), '-');
      package.info.name.empty() && parts.size() == 3 && IsBrokenLink(tree, package.metadata)) {
    package.info = {.name = NormalizeName(parts[0]),
                    .version = std::string(parts[1].substr(0, parts[1].rfind('.')))};
    package.has_broken_links = true;
  }
  for (std::string& dependency : package.dependencies) dependency = WithoutSecrets(dependency);
  const Headers wheel(tree.Text(folder + "/WHEEL"));
  package.info.build = wheel.First("build");
  for (const std::string& tag_set : wheel.All("tag"))
    std::ranges::move(ExpandTags(tag_set), std::back_inserter(package.info.tags));
  std::ranges::sort(package.info.tags);
  // What pip builds from source has the tag "linux", and what it takes from a file says where.
  package.published =
      TagGlibc(package.info) != 0 && tree.Find(folder + "/direct_url.json") == nullptr;
  package.is_direct = IsFromNoIndex(tree.Text(folder + "/direct_url.json"));
  const std::string record = tree.Text(folder + "/RECORD");
  for (const std::string_view line : Split(record, '\n')) ReadRecordLine(Trim(line), package);
  return package;
}

// What setup.py and Debian's packages leave. It has no hashes, and often no list of files.
InstalledPackage ReadEggInfo(Tree& tree, const std::string& folder) {
  const std::string path = tree.IsFolder(folder) ? folder + "/PKG-INFO" : folder;
  const Headers metadata(tree.Text(path));
  InstalledPackage package{
      .info = {.name = NormalizeName(metadata.First("name")), .version = metadata.First("version")},
      .site = std::string(DirName(folder))};
  package.metadata = path;
  package.is_direct = !package.site.ends_with("-packages");  // It lies in a project's own folder.
  const std::string requirements = tree.Text(folder + "/requires.txt");
  for (const std::string_view line : Split(requirements, '\n')) {
    if (line.starts_with('[')) break;  // The sections hold extras and markers.
    if (!Trim(line).empty()) package.dependencies.emplace_back(Trim(line));
  }
  const std::string tops = tree.Text(folder + "/top_level.txt");
  for (const std::string_view top : Words(tops))
    package.folders.insert(JoinPath(package.site, top));
  const std::string files = tree.Text(folder + "/installed-files.txt");
  for (const std::string_view line : Split(files, '\n')) {
    if (NamedLikeSharedLibrary(Trim(line)))
      package.libraries.push_back({NormalPath(JoinPath(folder, Trim(line)))});
  }
  return package;
}

// pip removes the files of a conda package that it replaces, and leaves conda's record of them.
bool WasReplacedByWheel(Tree& tree, const CondaRecord& record,
                        std::span<const InstalledPackage> wheels) {
  return std::ranges::any_of(record.dist_infos, [&](const std::string& folder) {
    const std::string name = NormalizeName(Split(BaseName(folder), '-')[0]);
    return !tree.IsFolder(folder) &&
           std::ranges::any_of(
               wheels, [&](const InstalledPackage& wheel) { return wheel.info.name == name; });
  });
}

}  // namespace

std::vector<InstalledPackage> ReadPackageRecords(Tree& tree, const Environment& environment) {
  const std::string folder = JoinPath(environment.prefix, "conda-meta");
  std::vector<std::string> texts;
  for (const Tree::Entry& entry : tree.List(folder)) {
    if (!entry.name.ends_with(".json")) continue;
    std::string& text = texts.emplace_back(tree.Text(JoinPath(folder, entry.name)));
    // On Windows, conda writes some paths with backslashes.
    if (environment.host.platform.os == Os::kWindows) text = ReplaceAll(text, R"(\\)", "/");
  }
  const std::string site = environment.model().SiteOfPrefix(environment);
  std::vector<CondaRecord> records(texts.size());
  tbb::parallel_for(size_t{0}, records.size(), [&](size_t i) {
    records[i] = ReadCondaRecord(std::move(texts[i]), environment.prefix, site);
  });

  std::set<std::string> taken;
  for (const CondaRecord& record : records)
    taken.insert(record.dist_infos.begin(), record.dist_infos.end());
  std::vector<InstalledPackage> wheels;
  for (const std::string& one : environment.sites) {
    for (const Tree::Entry& entry : tree.List(one)) {
      const std::string path = JoinPath(one, entry.name);
      if (taken.contains(path)) continue;
      if (path.ends_with(".dist-info")) wheels.push_back(ReadDistInfo(tree, path));
      if (!path.ends_with(".egg-info")) continue;
      InstalledPackage egg = ReadEggInfo(tree, path);
      // An editable install leaves one beside its source, and has a record in the site too.
      const auto is_same = [&egg](const InstalledPackage& other) {
        return other.info.name == egg.info.name;
      };
      if (const auto same = std::ranges::find_if(wheels, is_same);
          egg.is_direct && same != wheels.end() && same->is_direct) {
        same->folders.merge(egg.folders);
      } else {
        wheels.push_back(std::move(egg));
      }
    }
  }
  std::vector<InstalledPackage> packages;
  for (CondaRecord& record : records) {
    if (!WasReplacedByWheel(tree, record, wheels)) packages.push_back(std::move(record.package));
  }
  std::ranges::move(wheels, std::back_inserter(packages));
  std::erase_if(packages,
                [](const InstalledPackage& package) { return package.info.name.empty(); });
  LeaveOutNamespaces(packages);
  std::multiset<std::string_view> folders;
  for (const InstalledPackage& package : packages)
    folders.insert(package.folders.begin(), package.folders.end());
  for (InstalledPackage& package : packages) SettleModules(package, folders);
  return packages;
}

}  // namespace symdb
