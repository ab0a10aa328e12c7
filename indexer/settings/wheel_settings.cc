#include "indexer/settings/wheel_settings.h"

#include "core/documents/documents.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

// The source that has the public index's name, and no address, is that index.
void AddDeclaredSources(TomlView list, std::string_view login_prefix, WheelSettings& settings) {
  for (const TomlView source : ItemsOf(list)) {
    const std::string name = TextOf(source["name"]);
    const std::string url =
        WithLogin(WithVariables(TextOf(source["url"]), /*bare=*/false), Cat(login_prefix, name));
    if (url.empty()) continue;
    const bool flat = TextOf(source["type"]) == "find_links";
    (flat ? settings.sources.find_links : settings.sources.indexes).push_back(url);
    if (Lower(name) == "pypi") settings.uses_default_index = false;
  }
}

void AddPoetrySources(TomlView list, WheelSettings& settings) {
  AddDeclaredSources(list, "POETRY_HTTP_BASIC_", settings);
  bool lists_default = false;
  for (const TomlView source : ItemsOf(list)) {
    lists_default = lists_default || !source["url"];
    if (source["priority"].value_or(std::string("primary")) == "primary")
      settings.uses_default_index = false;
  }
  if (lists_default) settings.uses_default_index = true;
}

void AddPixiOptions(TomlView options, const std::string& folder, WheelSettings& settings) {
  for (const std::string& url : TextsOf(options["extra-index-urls"]))
    settings.sources.indexes.push_back(url);
  if (options["index-url"]) {
    settings.sources.indexes.push_back(TextOf(options["index-url"]));
    settings.uses_default_index = false;
  }
  for (const TomlView place : ItemsOf(options["find-links"]))
    settings.sources.find_links.push_back(
        PlaceFrom(folder, TextOf(place["url"] ? place["url"] : place["path"])));
}

}  // namespace

WheelSettings ReadProjectSettings(const std::string& folder) {
  WheelSettings settings;
  for (const std::string& path : {folder + "/pyproject.toml", folder + "/pixi.toml"}) {
    const StatusOr<toml::table> file = ParseToml(TextOfSettings(path, settings.problems));
    if (!file.ok()) {
      settings.problems.push_back(Message(InContext(path, file.status())));
      continue;
    }
    AddPoetrySources(file->at_path("tool.poetry.source"), settings);
    AddDeclaredSources(file->at_path("tool.pdm.source"), "PDM_PYPI_", settings);
    for (const char* key : {"pypi-options", "workspace.pypi-options", "tool.pixi.pypi-options"})
      AddPixiOptions(file->at_path(key), folder, settings);
  }
  return settings;
}

std::string DefaultIndex(const SettingsScope& scope) {
  const std::vector<std::string> of_pip = BuiltInAddresses(
      scope.prefix, "lib/python3*/*-packages/pip/_internal/models/index.py", "\nPyPI =", ')');
  if (!of_pip.empty()) return of_pip[0] + "simple";
  // uv's help names it.
  const std::vector<std::string> of_uv =
      BuiltInAddresses(scope.prefix, "*/uv", "package index (by default: <", '>');
  return of_uv.empty() ? "" : of_uv[0];
}

std::string WithLogin(const std::string& url, const std::string& variable_prefix) {
  const std::string user = Variable(VariableName(variable_prefix + "_USERNAME"));
  const std::string password = Variable(VariableName(variable_prefix + "_PASSWORD"));
  const size_t scheme = url.find("://");
  if ((user.empty() && password.empty()) || scheme == std::string::npos) return url;
  return Cat(url.substr(0, scheme + 3), PercentEncode(user), ':', PercentEncode(password), '@',
             WithoutCredentials(url).substr(scheme + 3));
}

}  // namespace symdb
