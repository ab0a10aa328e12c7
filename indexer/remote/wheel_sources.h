// Where wheels are looked for.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace symdb {

// An index, or a page or folder of links.
struct WheelSource {
  std::string url;   // With its credentials. Empty for the public index, until that is looked up.
  std::string name;  // In the tool's settings. May be empty.
  bool is_links = false;
  bool is_default = false;       // It is the public index, or what the settings put in its place.
  bool is_supplemental = false;  // It is asked only if none before it has the package.
  bool is_configured = true;     // The tool finds it without being told.
  // The refusals that only mean that it lacks a package.
  std::vector<uint64_t> ignored_statuses = {403};
  // Patterns of names. A package that some source includes is looked for in no other.
  std::vector<std::string> includes;
  std::vector<std::string> excludes;

  bool Ignores(const Status& failure) const;
  // What ArtifactInfo::source says of a wheel from there.
  std::string Label() const;
};

struct WheelSources {
  std::vector<WheelSource> general;  // In the order in which they are asked.
  std::map<std::string, std::vector<WheelSource>> by_package;  // In place of those.
  bool first_index_only = false;  // As for uv: the first index that has a package hides the rest.

  std::vector<WheelSource> For(const std::string& package) const;
  std::vector<WheelSource> All() const;  // Each address once.
};

}  // namespace symdb
