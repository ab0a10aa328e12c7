// TOML and YAML, with errors as statuses and with absent values as empty ones.
#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/documents/toml.h"

namespace symdb {

using TomlView = toml::node_view<const toml::node>;

// An error names the line.
StatusOr<toml::table> ParseToml(std::string_view text);
StatusOr<YAML::Node> ParseYaml(const std::string& text);

std::string TextOf(TomlView value);
std::vector<TomlView> ItemsOf(TomlView array);
std::vector<std::pair<std::string, TomlView>> MembersOf(TomlView table);
std::vector<std::string> TextsOf(TomlView array);

// Unlike yaml-cpp's own operators, these throw nothing and add nothing.
YAML::Node MemberOf(const YAML::Node& map, const std::string& key);
std::string TextOf(const YAML::Node& value);
std::vector<YAML::Node> ItemsOf(const YAML::Node& sequence);
std::vector<std::pair<std::string, YAML::Node>> MembersOf(const YAML::Node& map);
std::vector<std::string> TextsOf(const YAML::Node& sequence);
uint64_t LineOf(const YAML::Node& node);  // From 1.

}  // namespace symdb
