// uv's settings. Variables come first, then the project's file, the user's and the system's. Their
// lists are joined in that order, and of single values the first counts.
#include <algorithm>
#include <filesystem>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/documents/documents.h"
#include "indexer/settings/wheel_settings.h"

namespace symdb {
namespace {

struct UvFile {
  std::string folder;
  toml::table table;
};

struct UvIndex {
  std::string name;
  std::string url;
  bool is_default = false;   // It stands in for the public index, and is asked last.
  bool is_explicit = false;  // It is only for the packages that name it.
  bool flat = false;
};

// Returns whether it holds settings of uv's.
bool AddUvFile(const std::string& path, std::vector<UvFile>& files, WheelSettings& settings) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const StatusOr<toml::table> file = ParseToml(TextOfSettings(path, settings.problems));
  if (!file.ok()) {
    settings.problems.push_back(Message(InContext(path, file.status())));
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
  if (add(Variable("UV_CONFIG_FILE")) || IsTrue(Variable("UV_NO_CONFIG"))) return files;
  for (const std::string& folder : FoldersUpFrom(scope.project)) {
    if (add(JoinPath(folder, "uv.toml")) || add(JoinPath(folder, "pyproject.toml"))) break;
  }
  add(Variable("XDG_CONFIG_HOME", Variable("HOME") + "/.config") + "/uv/uv.toml");
  const std::string shared = Variable("XDG_CONFIG_DIRS", "/etc/xdg") + ":/etc";
  for (const std::string_view folder : Split(shared, ':')) {
    if (add(Cat(folder, "/uv/uv.toml"))) break;
  }
  return files;
}

// Each is "URL" or "NAME=URL".
void AddFromVariable(const std::string& variable, bool is_default, std::vector<UvIndex>& indexes) {
  const std::string value = Variable(variable);
  for (const std::string_view word : Words(value)) {
    const size_t mark = word.find('=');
    const bool named = mark < word.find_first_of(":/");
    indexes.push_back({.name = std::string(named ? word.substr(0, mark) : ""),
                       .url = std::string(named ? word.substr(mark + 1) : word),
                       .is_default = is_default});
  }
}

// The tables in which a key may stand, each with its folder.
using UvTables = std::vector<std::pair<std::string, TomlView>>;

std::vector<UvIndex> UvIndexes(const UvTables& tables) {
  std::vector<UvIndex> indexes;
  AddFromVariable("UV_INDEX", /*is_default=*/false, indexes);
  AddFromVariable("UV_DEFAULT_INDEX", /*is_default=*/true, indexes);
  AddFromVariable("UV_INDEX_URL", /*is_default=*/true, indexes);
  for (const auto& [folder, table] : tables) {
    for (const TomlView index : ItemsOf(table["index"])) {
      indexes.push_back({.name = TextOf(index["name"]),
                         .url = PlaceFrom(folder, TextOf(index["url"])),
                         .is_default = index["default"].value_or(false),
                         .is_explicit = index["explicit"].value_or(false),
                         .flat = TextOf(index["format"]) == "flat"});
    }
  }
  AddFromVariable("UV_EXTRA_INDEX_URL", /*is_default=*/false, indexes);
  for (const auto& [folder, table] : tables) {
    for (const std::string& url : TextsOf(table["extra-index-url"]))
      indexes.push_back({.url = PlaceFrom(folder, url)});
  }
  for (const auto& [folder, table] : tables) {
    if (table["index-url"])
      indexes.push_back({.url = PlaceFrom(folder, TextOf(table["index-url"])), .is_default = true});
  }
  for (UvIndex& index : indexes) {
    if (!index.name.empty()) index.url = WithLogin(index.url, "UV_INDEX_" + index.name);
  }
  return indexes;
}

void AddIndexes(const std::vector<UvIndex>& indexes, WheelSettings& settings) {
  const auto add = [&settings](const UvIndex& index) {
    if (index.is_explicit) return;
    AddOnce(index.flat ? settings.sources.find_links : settings.sources.indexes, index.url);
  };
  for (const UvIndex& index : indexes) {
    const bool hidden =
        !index.name.empty() && &*std::ranges::find(indexes, index.name, &UvIndex::name) != &index;
    if (!index.is_default && !hidden) add(index);
  }
  const auto last = std::ranges::find_if(indexes, &UvIndex::is_default);
  if (last != indexes.end()) add(*last);
  settings.uses_default_index = last == indexes.end();
}

// [tool.uv.sources] gives a package one source, or several with markers.
void AddOwnIndexes(const UvTables& tables, const std::vector<UvIndex>& indexes,
                   WheelSources& sources) {
  for (const auto& [folder, table] : tables) {
    for (const auto& [package, given] : MembersOf(table["sources"])) {
      for (const TomlView source : given.is_array() ? ItemsOf(given) : std::vector{given}) {
        const auto index = std::ranges::find(indexes, TextOf(source["index"]), &UvIndex::name);
        if (source["index"] && index != indexes.end())
          sources.own_indexes[NormalizeName(package)].push_back(index->url);
      }
    }
  }
}

}  // namespace

WheelSettings ReadUvSettings(const SettingsScope& scope, bool for_pip_commands) {
  WheelSettings settings{
      .route = {.certificates = Variable("SSL_CERT_FILE", Variable("SSL_CERT_DIR")),
                .client_certificate = Variable("SSL_CLIENT_CERT")}};
  const std::vector<UvFile> files = UvFiles(scope, settings);
  UvTables tables;
  for (const UvFile& file : files) {
    if (for_pip_commands) tables.emplace_back(file.folder, file.table["pip"]);
  }
  for (const UvFile& file : files) tables.emplace_back(file.folder, TomlView(file.table));

  const std::string links = Variable("UV_FIND_LINKS");
  for (const std::string_view place : Split(links, ',')) {
    if (!place.empty()) settings.sources.find_links.emplace_back(place);
  }
  const std::string insecure = Variable("UV_INSECURE_HOST");
  for (const std::string_view host : Words(insecure)) settings.trusted_hosts.emplace_back(host);
  std::string strategy = Variable("UV_INDEX_STRATEGY");
  bool no_index = false;
  for (const auto& [folder, table] : tables) {
    for (const std::string& place : TextsOf(table["find-links"]))
      settings.sources.find_links.push_back(PlaceFrom(folder, place));
    for (const std::string& host : TextsOf(table["allow-insecure-host"]))
      settings.trusted_hosts.push_back(host);
    if (strategy.empty()) strategy = TextOf(table["index-strategy"]);
    no_index = no_index || table["no-index"].value_or(false);
  }
  settings.sources.first_index_only = !strategy.starts_with("unsafe");
  settings.uses_default_index = !no_index;
  if (no_index) return settings;
  const std::vector<UvIndex> indexes = UvIndexes(tables);
  AddIndexes(indexes, settings);
  AddOwnIndexes(tables, indexes, settings.sources);
  return settings;
}

}  // namespace symdb
