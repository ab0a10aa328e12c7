#include "diagnose/environment/project_requirements.h"

#include "core/documents/documents.h"

namespace symdb {
namespace {

struct Declared {
  std::vector<std::string> wheels;
  std::vector<std::string> conda;
};

// Poetry's "^2.1" allows up to the next major version, and its "2.1" only that one.
std::string PoetryRange(std::string_view range) {
  if (!range.empty() && IsDigit(range[0])) return Cat("==", range);
  if (!ConsumePrefix(range, "^")) return range == "*" ? "" : std::string(range);
  return Cat(">=", range, ",==", range.substr(0, range.find('.')), ".*");
}

Declared DeclaredInManifest(const std::string& text) {
  const toml::table root = ParseToml(text).value_or(toml::table());
  Declared declared{TextsOf(root.at_path("project.dependencies"))};
  for (const auto& [group, list] : MembersOf(root["dependency-groups"]))
    std::ranges::copy(TextsOf(list), std::back_inserter(declared.wheels));
  for (const char* table :
       {"tool.poetry.dependencies", "pypi-dependencies", "tool.pixi.pypi-dependencies"}) {
    for (const auto& [name, range] : MembersOf(root.at_path(table)))
      declared.wheels.push_back(name +
                                PoetryRange(TextOf(range.is_table() ? range["version"] : range)));
  }
  for (const char* table : {"dependencies", "tool.pixi.dependencies"}) {
    for (const auto& [name, range] : MembersOf(root.at_path(table)))
      declared.conda.push_back(Cat(name, ' ', TextOf(range.is_table() ? range["version"] : range)));
  }
  return declared;
}

Declared DeclaredInEnvironmentFile(const std::string& text) {
  const YAML::Node list = MemberOf(ParseYaml(text).value_or(YAML::Node()), "dependencies");
  Declared declared{.conda = TextsOf(list)};
  for (const YAML::Node& item : ItemsOf(list))
    std::ranges::copy(TextsOf(MemberOf(item, "pip")), std::back_inserter(declared.wheels));
  return declared;
}

Declared DeclaredInList(std::string_view text) {
  Declared declared;
  for (const std::string_view line : Split(text, '\n')) {
    if (!Trim(line).starts_with('-'))
      declared.wheels.emplace_back(
          line.substr(0, std::min(line.find_first_of("#\\"), line.find(" --"))));
  }
  return declared;
}

}  // namespace

std::vector<Requirement> RequirementsOfProject(Project::Kind kind, const std::string& text) {
  Declared declared;
  if (kind == Project::Kind::kRequirementsFile) {
    declared = DeclaredInList(text);
  } else if (kind == Project::Kind::kEnvironmentFile) {
    declared = DeclaredInEnvironmentFile(text);
  } else {
    declared = DeclaredInManifest(text);
  }
  std::vector<Requirement> requirements = ParseRequirements(Ecosystem::kWheel, declared.wheels);
  std::ranges::move(ParseRequirements(Ecosystem::kConda, declared.conda),
                    std::back_inserter(requirements));
  return requirements;
}

}  // namespace symdb
