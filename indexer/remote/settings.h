// The user's pip and conda settings, read from their files. symdb knows no address of its own.
#pragma once

#include <string>
#include <vector>

#include "core/base/status.h"

namespace symdb {

struct PipSettings {
  std::vector<std::string> indexes;
  std::vector<std::string> find_links;
  std::string proxy;
  std::string certificates;
};

// From the variables and pip.conf files; without an index there, the default of the installed pip.
// `prefix` is an environment whose own settings count, or empty.
PipSettings ReadPipSettings(const std::string& prefix);

// From the variables and .condarc files.
std::vector<std::string> ConfiguredChannels(const std::string& prefix);

// A name such as "conda-forge" gets its address from the settings, or else from where the packages
// of an environment came from.
StatusOr<std::string> ChannelUrl(const std::string& channel, const std::string& prefix);

// A pip requirements file or a conda environment file.
struct RequirementList {
  std::vector<std::string> wheels;
  std::vector<std::string> conda;
  PipSettings pip;
  bool replaces_index = false;  // Otherwise `pip` adds to the settings.
  std::vector<std::string> channels;
  std::vector<std::string> passed_over;  // Lines that name no package of an index.
};

// A plain list is conda's if `conda` is set.
Status ReadRequirementList(const std::string& path, bool conda, RequirementList& list);

}  // namespace symdb
