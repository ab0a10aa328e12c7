// The parts of pyproject.toml and pixi.toml that several readers need.
#pragma once

#include <string>
#include <vector>

#include "core/documents/documents.h"

namespace symdb {

// Empty if there is no such file, or if it cannot be read. `problems` then gets the reason.
toml::table TomlOfSettings(const std::string& path, std::vector<std::string>& problems);
toml::table TomlOrNothing(const std::string& path);

// The pyproject.toml of each other member of the uv workspace whose root is in `folder`.
std::vector<std::string> UvMemberManifests(const std::string& folder, const toml::table& root);

// The groups that `uv sync` installs. `all` are those that the project has.
std::vector<std::string> UvDefaultGroups(TomlView setting, std::vector<std::string> all);

bool IsOptionalPoetryGroup(const toml::table& manifest, const std::string& group);

std::string PixiManifestIn(const std::string& folder);
TomlView PixiTablesOf(const toml::table& manifest);  // [tool.pixi], or the whole of a pixi.toml.

// A table that may hold dependencies, such as [feature.gpu.target.linux-64].
struct PixiTable {
  TomlView table;
  std::string feature;  // Empty for the default one.
  std::string target;   // Empty for every platform.
};
// Those of one environment. A feature's own comes before those of its targets.
std::vector<PixiTable> PixiTablesFor(TomlView root, const std::string& environment);

}  // namespace symdb
