// The settings of conda and mamba, and a pixi project's channels.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "indexer/remote/http.h"
#include "installers/settings/surroundings.h"

namespace symdb {

struct CondaSettings {
  std::string prefix;
  std::vector<std::string> channels;  // Names or addresses, from all files.
  std::string alias;
  std::map<std::string, std::string> custom_channels;
  // Names that stand for several channels, such as "defaults".
  std::map<std::string, std::vector<std::string>> multichannels;
  Route route;
  std::vector<std::string> problems;  // A file that could not be read, and why.

  static CondaSettings Read(const SettingsScope& scope);

  // A name such as "conda-forge" gets its address from the settings, or else from where the
  // packages of an environment came from, or else from an installed conda.
  StatusOr<std::vector<std::string>> AddressesOf(const std::string& channel) const;
};

}  // namespace symdb
