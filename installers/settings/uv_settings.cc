// uv's settings. Variables come first, then the project's file, the user's and the system's. Their
// lists are joined in that order, and of single values the first counts.
#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/documents/documents.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "core/packaging/artifact_info.h"
#include "core/packaging/url.h"
#include "installers/project/manifest.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {
namespace {

struct UvFile {
  std::string folder;
  toml::table table;
};

struct UvIndex {
  WheelSource source;
  bool is_explicit = false;  // It is only for the packages that name it.
};

// Returns whether it holds settings of uv's.
bool AddUvFile(const std::string& path, std::vector<UvFile>& files, WheelSettings& settings) {
  if (!IsRegularFile(path)) return false;
  const StatusOr<toml::table> file = ParseToml(TextOfSettings(path, settings.problems));
  if (!file.ok()) {
    AddOnce(settings.problems, Message(InContext(path, file.status())));
    return false;
  }
  const toml::table* table =
      BaseName(path) == "pyproject.toml" ? file->at_path("tool.uv").as_table() : &*file;
  if (table != nullptr) files.push_back({std::string(DirName(path)), *table});
  return table != nullptr;
}

std::vector<UvFile> UvFiles(const SettingsScope& scope, WheelSettings& settings) {
  std::vector<UvFile> files;
  const auto add = [&](const std::string& path) { return AddUvFile(path, files, settings); };
  if (add(PathVariable("UV_CONFIG_FILE")) || IsTrue(EnvironmentVariable("UV_NO_CONFIG")))
    return files;
  for (const std::string& folder : FoldersUpFrom(scope.project)) {
    if (add(JoinPath(folder, "uv.toml")) || add(JoinPath(folder, "pyproject.toml"))) break;
  }
  add(UserSettingsFolder() + "/uv/uv.toml");
  for (const std::string& folder : SharedSettingsFolders()) {
    if (add(Cat(folder, "/uv/uv.toml"))) break;
  }
  return files;
}

// uv stops at an index that refuses it, since the next might have a stranger's package of that
// name. It excepts PyTorch's own, which answers 403 for a package that it lacks.
WheelSource UvSource(const std::string& name, const std::string& url, bool is_default) {
  WheelSource source{.url = name.empty() ? url : WithLoginFromVariables(url, "UV_INDEX_" + name),
                     .name = name,
                     .is_default = is_default,
                     .ignored_statuses = {}};
  const std::vector<std::string_view> labels = Split(SplitUrl(url).value_or(UrlParts()).host, '.');
  if (labels.size() == 3 && labels[1] == "pytorch") source.ignored_statuses = {403};
  return source;
}

// Each is "URL" or "NAME=URL".
void AddFromVariable(const std::string& variable, bool is_default, std::vector<UvIndex>& indexes) {
  const std::string value = EnvironmentVariable(variable);
  for (const std::string_view word : Words(value)) {
    const size_t mark = word.find('=');
    const bool named = mark < word.find_first_of(":/");
    indexes.push_back({UvSource(std::string(named ? word.substr(0, mark) : ""),
                                std::string(named ? word.substr(mark + 1) : word), is_default)});
  }
}

std::vector<UvIndex> IndexesOfVariables() {
  std::vector<UvIndex> indexes;
  AddFromVariable("UV_INDEX", /*is_default=*/false, indexes);
  AddFromVariable("UV_DEFAULT_INDEX", /*is_default=*/true, indexes);
  AddFromVariable("UV_INDEX_URL", /*is_default=*/true, indexes);
  return indexes;
}

void AddIndexTables(const std::string& folder, TomlView table, std::vector<UvIndex>& indexes) {
  for (const TomlView index : ItemsOf(table["index"])) {
    WheelSource source = UvSource(TextOf(index["name"]), PlaceFrom(folder, TextOf(index["url"])),
                                  index["default"].value_or(false));
    source.is_links = TextOf(index["format"]) == "flat";
    if (index["ignore-error-codes"]) source.ignored_statuses.clear();
    for (const TomlView code : ItemsOf(index["ignore-error-codes"]))
      source.ignored_statuses.push_back(code.value_or(uint64_t{1}));
    indexes.push_back({std::move(source), index["explicit"].value_or(false)});
  }
}

// The tables in which a key may stand, each with its folder.
using UvTables = std::vector<std::pair<std::string, TomlView>>;

std::vector<UvIndex> UvIndexes(const UvTables& tables) {
  std::vector<UvIndex> indexes = IndexesOfVariables();
  for (const auto& [folder, table] : tables) AddIndexTables(folder, table, indexes);
  AddFromVariable("UV_EXTRA_INDEX_URL", /*is_default=*/false, indexes);
  for (const auto& [folder, table] : tables) {
    for (const std::string& url : TextsOf(table["extra-index-url"]))
      indexes.push_back({UvSource("", PlaceFrom(folder, url), /*is_default=*/false)});
  }
  for (const auto& [folder, table] : tables) {
    if (table["index-url"])
      indexes.push_back(
          {UvSource("", PlaceFrom(folder, TextOf(table["index-url"])), /*is_default=*/true)});
  }
  return indexes;
}

const UvIndex* FindUvIndex(const std::vector<UvIndex>& indexes, const std::string& name) {
  const auto found = std::ranges::find_if(
      indexes, [&name](const UvIndex& one) { return one.source.name == name; });
  return found != indexes.end() && !name.empty() ? &*found : nullptr;
}

// Of several with one name the first counts, and the default one is asked last.
void AddIndexes(const std::vector<UvIndex>& indexes, WheelSettings& settings) {
  const auto add = [&settings](const UvIndex& index) {
    (index.is_explicit ? settings.explicit_sources : settings.sources.general)
        .push_back(index.source);
  };
  for (const UvIndex& index : indexes) {
    const UvIndex* first = FindUvIndex(indexes, index.source.name);
    if (!index.source.is_default && (first == nullptr || first == &index)) add(index);
  }
  const auto last =
      std::ranges::find_if(indexes, [](const UvIndex& one) { return one.source.is_default; });
  add(last != indexes.end() ? *last : UvIndex{UvSource("", "", /*is_default=*/true)});
}

// [tool.uv.sources] gives a package one source, or several with markers. One that is no index, such
// as a repository, leaves the package with none.
void AddSourcesOfManifest(const toml::table& manifest, const std::vector<UvIndex>& indexes,
                          WheelSources& sources) {
  for (const auto& [package, given] : MembersOf(manifest.at_path("tool.uv.sources"))) {
    std::vector<WheelSource>& own = sources.by_package[NormalizeName(package)];
    for (const TomlView source : given.is_array() ? ItemsOf(given) : std::vector{given}) {
      if (const UvIndex* index = FindUvIndex(indexes, TextOf(source["index"])))
        own.push_back(index->source);
    }
  }
}

// These come from the pyproject.toml of each member of the workspace, even where a uv.toml hides
// the rest of [tool.uv].
void AddOwnSources(const SettingsScope& scope, const std::vector<UvIndex>& configured,
                   WheelSettings& settings) {
  const std::vector<std::string> folders = FoldersUpFrom(scope.project);
  const auto folder = std::ranges::find_if(
      folders, [](const std::string& one) { return Exists(JoinPath(one, "pyproject.toml")); });
  if (folder == folders.end()) return;
  const std::string root_path = JoinPath(*folder, "pyproject.toml");
  const toml::table root = TomlOfSettings(root_path, settings.problems);
  std::vector<std::string> paths = UvMemberManifests(*folder, root);
  paths.push_back(root_path);
  for (const std::string& path : paths) {
    const toml::table manifest = TomlOfSettings(path, settings.problems);
    std::vector<UvIndex> indexes = IndexesOfVariables();
    AddIndexTables(std::string(DirName(path)), manifest.at_path("tool.uv"), indexes);
    AddIndexTables(*folder, root.at_path("tool.uv"), indexes);
    indexes.insert(indexes.end(), configured.begin(), configured.end());
    AddSourcesOfManifest(manifest, indexes, settings.sources);
  }
}

}  // namespace

WheelSettings ReadUvSettings(const SettingsScope& scope, bool for_pip_commands) {
  WheelSettings settings{.route = {.certificates = EnvironmentVariable(
                                       "SSL_CERT_FILE", EnvironmentVariable("SSL_CERT_DIR")),
                                   .client_certificate = EnvironmentVariable("SSL_CLIENT_CERT")}};
  const std::vector<UvFile> files = UvFiles(scope, settings);
  UvTables tables;
  for (const UvFile& file : files) {
    if (for_pip_commands) tables.emplace_back(file.folder, file.table["pip"]);
  }
  for (const UvFile& file : files) tables.emplace_back(file.folder, TomlView(file.table));

  const std::string links = EnvironmentVariable("UV_FIND_LINKS");
  for (const std::string_view place : Split(links, ',')) {
    if (!place.empty())
      settings.sources.general.push_back({.url = std::string(place), .is_links = true});
  }
  const std::string insecure = EnvironmentVariable("UV_INSECURE_HOST");
  for (const std::string_view host : Words(insecure)) settings.trusted_hosts.emplace_back(host);
  std::string strategy = EnvironmentVariable("UV_INDEX_STRATEGY");
  bool no_index = false;
  for (const auto& [folder, table] : tables) {
    for (const std::string& place : TextsOf(table["find-links"]))
      settings.sources.general.push_back({.url = PlaceFrom(folder, place), .is_links = true});
    for (const std::string& host : TextsOf(table["allow-insecure-host"]))
      settings.trusted_hosts.push_back(host);
    if (strategy.empty()) strategy = TextOf(table["index-strategy"]);
    no_index = no_index || table["no-index"].value_or(false);
  }
  settings.sources.first_index_only = !strategy.starts_with("unsafe");
  if (no_index) return settings;
  const std::vector<UvIndex> indexes = UvIndexes(tables);
  AddIndexes(indexes, settings);
  AddOwnSources(scope, indexes, settings);
  return settings;
}

}  // namespace symdb
