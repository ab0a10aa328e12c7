// Poetry's sources. All primary ones are asked, a supplemental one if those lack the package, and
// an explicit one only for the packages that name it. The public index counts as a primary one if
// the project lists it or has no other.
#include <algorithm>

#include "core/os/user_folders.h"
#include "installers/project/declarations.h"
#include "installers/project/manifest.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {
namespace {

std::string WithPoetryLogin(const std::string& url, const std::string& name,
                            const toml::table& logins) {
  const TomlView login = logins["http-basic"][name];
  return WithLoginFromVariables(
      WithLogin(url, TextOf(login["username"]), TextOf(login["password"])),
      "POETRY_HTTP_BASIC_" + name);
}

std::string PriorityOf(TomlView source) {
  if (source["priority"]) return TextOf(source["priority"]);
  return source["secondary"].value_or(false) ? "secondary" : "primary";
}

}  // namespace

WheelSettings ReadPoetrySettings(const std::string& folder) {
  WheelSettings settings;
  const std::string home =
      EnvironmentVariable("POETRY_CONFIG_DIR", UserSettingsFolder() + "/pypoetry");
  const toml::table logins = TomlOfSettings(home + "/auth.toml", settings.problems);
  const toml::table manifest = TomlOfSettings(folder + "/pyproject.toml", settings.problems);
  const WheelSource public_index{.name = "PyPI", .is_default = true};
  std::vector<WheelSource>& general = settings.sources.general;
  std::vector<WheelSource> supplemental;
  bool needs_public_index = true;
  for (const TomlView given : ItemsOf(manifest.at_path("tool.poetry.source"))) {
    const std::string name = TextOf(given["name"]);
    const std::string url = TextOf(given["url"]);
    const std::string priority = PriorityOf(given);
    const WheelSource source{.url = WithPoetryLogin(url, name, logins),
                             .name = name,
                             .is_links = url.ends_with(".html") || url.ends_with(".htm"),
                             .is_default = url.empty(),
                             .is_supplemental = priority == "supplemental",
                             .ignored_statuses = {401, 403}};
    if (source.is_default || priority == "primary" || priority == "default")
      needs_public_index = false;
    if (priority == "explicit") {
      settings.explicit_sources.push_back(source);
    } else {
      (source.is_supplemental ? supplemental : general).push_back(source);
    }
  }
  if (needs_public_index) general.insert(general.begin(), public_index);
  if (general.size() == 1) general[0].is_default = true;
  general.insert(general.end(), supplemental.begin(), supplemental.end());

  std::vector<WheelSource> all = general;
  all.insert(all.end(), settings.explicit_sources.begin(), settings.explicit_sources.end());
  for (const Declaration& one :
       ReadDeclarations({Project::Kind::kPoetry, folder + "/pyproject.toml"})) {
    if (one.source.empty()) continue;
    std::ranges::copy_if(
        all, std::back_inserter(settings.sources.by_package[one.requirement.name]),
        [&one](const WheelSource& source) { return Lower(source.name) == Lower(one.source); });
  }
  return settings;
}

}  // namespace symdb
