#include "core/documents/documents.h"

#include <yaml-cpp/depthguard.h>

#include <algorithm>

#include "core/base/limits.h"

namespace symdb {
namespace {

// An alias costs its text nothing, and whoever reads the document all that it stands for. It may
// also stand for a node that it is part of.
bool FitsWhenExpanded(const YAML::Node& node, uint64_t depth, int64_t& room) {
  room -= 1 + static_cast<int64_t>(node.IsScalar() ? node.Scalar().size() : 0);
  if (room < 0 || depth > limits::kYamlDepth) return false;
  const auto fits = [&](const YAML::Node& part) { return FitsWhenExpanded(part, depth + 1, room); };
  return std::all_of(node.begin(), node.end(), [&](const auto& item) {
    return node.IsMap() ? fits(item.first) && fits(item.second) : fits(item);
  });
}

}  // namespace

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
    const YAML::Node root = YAML::Load(text);
    auto room = static_cast<int64_t>(limits::ExpandedYamlBytes(text.size()));
    if (FitsWhenExpanded(root, 0, room)) return root;
    return OverLimit("its YAML is nested more than ", limits::kYamlDepth,
                     " deep, or its aliases expand it past ",
                     Grouped(limits::ExpandedYamlBytes(text.size())), " bytes");
  } catch (const YAML::DeepRecursion&) {
    return OverLimit("its YAML is nested more than ", limits::kYamlDepth, " deep");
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

uint64_t LineOf(const YAML::Node& node) { return node.Mark().line + 1; }

}  // namespace symdb
