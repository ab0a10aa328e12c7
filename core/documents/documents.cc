#include "core/documents/documents.h"

#include <algorithm>

#include "core/base/limits.h"

namespace symdb {

StatusOr<toml::table> ParseToml(std::string_view text) {
  // toml++ recurses once for each part of a dotted key, without a limit of its own.
  for (const std::string_view line : Split(text, '\n')) {
    if (std::cmp_greater(std::ranges::count(line, '.'), limits::kDotsInTomlLine))
      return OverLimit("a line has more than ", Grouped(limits::kDotsInTomlLine), " dots");
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return Invalid("line ", error.source().begin.line, " is no TOML: ", error.description());
  }
}

StatusOr<YAML::Node> ParseYaml(const std::string& text) {
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    return Invalid("line ", error.mark.line + 1, " is no YAML: ", error.msg);
  }
}

std::string TextOf(TomlView value) { return value.value_or(std::string()); }

std::vector<TomlView> ItemsOf(TomlView array) {
  std::vector<TomlView> items;
  if (!array.is_array()) return items;
  for (const toml::node& item : *array.as_array()) items.emplace_back(item);
  return items;
}

std::vector<std::pair<std::string, TomlView>> MembersOf(TomlView table) {
  std::vector<std::pair<std::string, TomlView>> members;
  if (!table.is_table()) return members;
  for (const auto& [key, value] : *table.as_table()) members.emplace_back(key.str(), value);
  return members;
}

std::vector<std::string> TextsOf(TomlView array) {
  std::vector<std::string> texts;
  for (const TomlView item : ItemsOf(array)) {
    if (item.is_string()) texts.push_back(TextOf(item));
  }
  return texts;
}

YAML::Node MemberOf(const YAML::Node& map, const std::string& key) {
  return map.IsMap() && map[key].IsDefined() ? map[key] : YAML::Node();
}

std::string TextOf(const YAML::Node& value) { return value.IsScalar() ? value.Scalar() : ""; }

std::vector<YAML::Node> ItemsOf(const YAML::Node& sequence) {
  if (!sequence.IsSequence()) return {};
  return {sequence.begin(), sequence.end()};
}

std::vector<std::pair<std::string, YAML::Node>> MembersOf(const YAML::Node& map) {
  std::vector<std::pair<std::string, YAML::Node>> members;
  if (!map.IsMap()) return members;
  for (const auto& member : map) members.emplace_back(TextOf(member.first), member.second);
  return members;
}

std::vector<std::string> TextsOf(const YAML::Node& sequence) {
  std::vector<std::string> texts;
  for (const YAML::Node& item : ItemsOf(sequence)) {
    if (item.IsScalar()) texts.push_back(item.Scalar());
  }
  return texts;
}

}  // namespace symdb
