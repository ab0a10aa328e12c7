// Where the installers of wheels look, by their own settings.
#pragma once

#include <string>
#include <vector>

#include "indexer/remote/listing.h"
#include "indexer/settings/surroundings.h"

namespace symdb {

struct WheelSettings {
  WheelSources sources;
  bool uses_default_index = true;  // The installer's own, which comes after those in `sources`.
  Route route;
  std::vector<std::string> trusted_hosts;  // Whose certificates are not checked; may have a port.
  std::vector<std::string> problems;       // A file that could not be read, and why.

  bool NamesIndexes() const { return !uses_default_index || !sources.indexes.empty(); }
};

// As `pip install` reads its variables and pip.conf files.
WheelSettings ReadPipSettings(const SettingsScope& scope);

// As uv reads its variables, uv.toml files and [tool.uv]. `for_pip_commands` adds what only
// `uv pip` reads.
WheelSettings ReadUvSettings(const SettingsScope& scope, bool for_pip_commands);

// Those that a project of Poetry, PDM or pixi declares.
WheelSettings ReadProjectSettings(const std::string& folder);

// That of an installed pip, or else of uv. Empty if there is neither.
std::string DefaultIndex(const SettingsScope& scope);

// With the user and the password that these variables hold, if they are set.
std::string WithLogin(const std::string& url, const std::string& variable_prefix);

}  // namespace symdb
