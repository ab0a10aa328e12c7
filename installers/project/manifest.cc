#include "installers/project/manifest.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/artifact_info.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

std::vector<std::string> ManifestsMatching(const std::string& folder, TomlView patterns) {
  std::vector<std::string> paths;
  for (const std::string& pattern : TextsOf(patterns)) {
    for (const std::string& path : Glob(folder, pattern + "/pyproject.toml"))
      AddOnce(paths, NormalPath(path));
  }
  return paths;
}

}  // namespace

toml::table TomlOfSettings(const std::string& path, std::vector<std::string>& problems) {
  StatusOr<toml::table> file = ParseToml(TextOfSettings(path, problems));
  if (file.ok()) return *std::move(file);
  AddOnce(problems, Message(InContext(path, file.status())));
  return {};
}

toml::table TomlOrNothing(const std::string& path) {
  std::vector<std::string> ignored;
  return TomlOfSettings(path, ignored);
}

std::vector<std::string> UvMemberManifests(const std::string& folder, const toml::table& root) {
  std::vector<std::string> paths =
      ManifestsMatching(folder, root.at_path("tool.uv.workspace.members"));
  for (const std::string& path :
       ManifestsMatching(folder, root.at_path("tool.uv.workspace.exclude")))
    std::erase(paths, path);
  std::erase(paths, NormalPath(JoinPath(folder, "pyproject.toml")));
  return paths;
}

std::vector<std::string> UvDefaultGroups(TomlView setting, std::vector<std::string> all) {
  if (TextOf(setting) == "all") return all;
  if (!setting.is_array()) return {"dev"};
  std::vector<std::string> groups = TextsOf(setting);
  for (std::string& group : groups) group = NormalizeName(group);
  return groups;
}

bool IsOptionalPoetryGroup(const toml::table& manifest, const std::string& group) {
  return std::ranges::any_of(MembersOf(manifest.at_path("tool.poetry.group")),
                             [&group](const auto& one) {
                               return NormalizeName(one.first) == NormalizeName(group) &&
                                      one.second["optional"].value_or(false);
                             });
}

std::string PixiManifestIn(const std::string& folder) {
  const std::string own = JoinPath(folder, "pixi.toml");
  const std::string shared = JoinPath(folder, "pyproject.toml");
  return !Exists(own) && Exists(shared) ? shared : own;
}

TomlView PixiTablesOf(const toml::table& manifest) {
  return manifest["tool"]["pixi"] ? manifest["tool"]["pixi"] : TomlView(manifest);
}

std::vector<PixiTable> PixiTablesFor(TomlView root, const std::string& environment) {
  const TomlView given = root["environments"][environment];
  std::vector<std::string> features = TextsOf(given.is_array() ? given : given["features"]);
  if (!given["no-default-feature"].value_or(false)) features.insert(features.begin(), "");
  std::vector<PixiTable> tables;
  for (const std::string& feature : features) {
    const TomlView table = feature.empty() ? root : root["feature"][feature];
    tables.push_back({table, feature});
    for (const auto& [target, narrower] : MembersOf(table["target"]))
      tables.push_back({narrower, feature, target});
  }
  return tables;
}

}  // namespace symdb
