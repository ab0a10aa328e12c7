// Where the installers of wheels look, by their own settings.
#pragma once

#include <string>
#include <vector>

#include "indexer/remote/http.h"
#include "indexer/remote/wheel_sources.h"
#include "installers/settings/surroundings.h"

namespace symdb {

struct WheelSettings {
  WheelSources sources;
  std::vector<WheelSource> explicit_sources;  // That are only for the packages that name them.
  std::string public_index;  // Its address, once that was looked up. May stay empty.
  Route route;
  std::vector<std::string> trusted_hosts;  // Whose certificates are not checked; may have a port.
  std::vector<std::string> problems;       // A file that could not be read, and why.

  // Otherwise the public index is the only one.
  bool NamesIndexes() const;
};

// As `pip install` reads its variables and pip.conf files.
WheelSettings ReadPipSettings(const SettingsScope& scope);

// As uv reads its variables, uv.toml files and [tool.uv]. `for_pip_commands` adds what only
// `uv pip` reads.
WheelSettings ReadUvSettings(const SettingsScope& scope, bool for_pip_commands);

// Of the project in this folder.
WheelSettings ReadPoetrySettings(const std::string& folder);
WheelSettings ReadPdmSettings(const std::string& folder);
WheelSettings ReadPixiSettings(const std::string& folder);

// The address of the public index, from an installed pip or else uv. Empty if there is neither.
std::string DefaultIndex(const SettingsScope& scope);

// Unless both are empty, they replace those in the address.
std::string WithLogin(const std::string& url, const std::string& user, const std::string& password);
// The same from the variables PREFIX_USERNAME and PREFIX_PASSWORD.
std::string WithLoginFromVariables(const std::string& url, const std::string& prefix);

}  // namespace symdb
