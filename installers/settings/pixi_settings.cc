// Where pixi looks for wheels. It uses uv's resolver, and none of uv's settings.
#include "core/packaging/artifact_info.h"
#include "installers/project/manifest.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {

WheelSettings ReadPixiSettings(const std::string& folder) {
  WheelSettings settings{.sources = {.first_index_only = true}};
  std::vector<WheelSource>& general = settings.sources.general;
  const toml::table file = TomlOfSettings(PixiManifestIn(folder), settings.problems);
  const TomlView root = PixiTablesOf(file);
  std::vector<TomlView> options = {root["workspace"]["pypi-options"],
                                   root["project"]["pypi-options"]};
  for (const PixiTable& table : PixiTablesFor(root, "default")) {
    options.push_back(table.table["pypi-options"]);
    for (const auto& [name, given] : MembersOf(table.table["pypi-dependencies"])) {
      const bool is_direct = given["git"] || given["url"] || given["path"];
      if (is_direct) settings.sources.by_package[NormalizeName(name)] = {};
      if (given["index"])
        settings.sources.by_package[NormalizeName(name)] = {{TextOf(given["index"])}};
    }
  }
  WheelSource last{.is_default = true, .ignored_statuses = {}};
  for (const TomlView table : options) {
    for (const std::string& url : TextsOf(table["extra-index-urls"]))
      general.push_back({.url = url, .ignored_statuses = {}});
    if (table["index-url"]) last.url = TextOf(table["index-url"]);
    for (const TomlView place : ItemsOf(table["find-links"])) {
      general.push_back(
          {.url = PlaceFrom(folder, TextOf(place["url"] ? place["url"] : place["path"])),
           .is_links = true});
    }
    if (TextOf(table["index-strategy"]).starts_with("unsafe"))
      settings.sources.first_index_only = false;
  }
  general.push_back(last);
  return settings;
}

}  // namespace symdb
