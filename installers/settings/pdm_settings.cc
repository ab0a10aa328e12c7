// PDM's sources: those of pyproject.toml, and then those of pdm.toml and of the user's config.toml,
// which also fill in what pyproject.toml leaves out. The one called "pypi" is the public index.
#include <algorithm>

#include "core/os/user_folders.h"
#include "core/packaging/url.h"
#include "installers/project/manifest.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {
namespace {

// One source's tables, of which the first that has a key counts.
struct PdmSource {
  std::string name;
  std::vector<TomlView> tables;

  TomlView operator[](std::string_view key) const {
    for (const TomlView table : tables) {
      if (table[key]) return table[key];
    }
    return {};
  }
};

std::vector<PdmSource> GatherPdmSources(const toml::table& manifest,
                                        std::span<const toml::table> configs) {
  std::vector<PdmSource> sources;
  for (const TomlView source : ItemsOf(manifest.at_path("tool.pdm.source")))
    sources.push_back({TextOf(source["name"]), {source}});
  const bool takes_stored = !IsTrue(EnvironmentVariable("PDM_IGNORE_STORED_INDEX")) &&
                            std::ranges::none_of(configs, [](const toml::table& config) {
                              const TomlView ignores = config["pypi"]["ignore_stored_index"];
                              return ignores.value_or(false) || IsTrue(TextOf(ignores));
                            });
  if (takes_stored && std::ranges::count(sources, "pypi", &PdmSource::name) == 0)
    sources.insert(sources.begin(), {"pypi"});
  const auto add = [&](const std::string& name, TomlView table) {
    const auto known = std::ranges::find(sources, name, &PdmSource::name);
    if (known != sources.end()) {
      known->tables.push_back(table);
    } else if (takes_stored) {
      sources.push_back({name, {table}});
    }
  };
  for (const toml::table& config : configs) {
    add("pypi", config["pypi"]);
    for (const auto& [name, table] : MembersOf(config["pypi"])) {
      if (table.is_table()) add(name, table);
    }
  }
  return sources;
}

std::string AddressOfPdmSource(const PdmSource& source, const toml::table& manifest,
                               const std::string& folder) {
  std::string url = TextOf(source["url"]);
  const bool is_in_manifest = std::ranges::any_of(
      ItemsOf(manifest.at_path("tool.pdm.source")),
      [&source](TomlView one) { return TextOf(one["name"]) == source.name && one["url"]; });
  if (source.name == "pypi" && !is_in_manifest) url = EnvironmentVariable("PDM_PYPI_URL", url);
  url = WithVariables(ReplaceAll(url, "/${PROJECT_ROOT}", folder), /*bare=*/false);
  url = WithLogin(url, TextOf(source["username"]), TextOf(source["password"]));
  return WithLoginFromVariables(url,
                                source.name == "pypi" ? "PDM_PYPI" : "PDM_PYPI_" + source.name);
}

}  // namespace

WheelSettings ReadPdmSettings(const std::string& folder) {
  WheelSettings settings;
  const toml::table manifest = TomlOfSettings(folder + "/pyproject.toml", settings.problems);
  const toml::table configs[] = {
      TomlOfSettings(folder + "/pdm.toml", settings.problems),
      TomlOfSettings(EnvironmentVariable("PDM_CONFIG_FILE",
                                         kIsWindows ? UserDataFolder() + "/pdm/pdm/config.toml"
                                                    : UserSettingsFolder() + "/pdm/config.toml"),
                     settings.problems)};
  for (const PdmSource& given : GatherPdmSources(manifest, configs)) {
    const WheelSource source{.url = AddressOfPdmSource(given, manifest, folder),
                             .name = given.name,
                             .is_links = TextOf(given["type"]) == "find_links",
                             .is_default = given.name == "pypi",
                             .ignored_statuses = {401, 403},
                             .includes = TextsOf(given["include_packages"]),
                             .excludes = TextsOf(given["exclude_packages"])};
    if (source.url.empty() && !source.is_default) continue;
    settings.sources.general.push_back(source);
    const std::optional<UrlParts> parts = SplitUrl(source.url);
    if (parts && !given["verify_ssl"].value_or(true))
      settings.trusted_hosts.emplace_back(parts->host);
  }
  settings.sources.first_index_only =
      manifest.at_path("tool.pdm.resolution.respect-source-order").value_or(false);
  return settings;
}

}  // namespace symdb
