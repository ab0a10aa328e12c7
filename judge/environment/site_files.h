// The files that tell Python where its packages are: pyvenv.cfg and .pth files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "judge/environment/environment.h"

namespace symdb {

// From the text of a pyvenv.cfg. Empty if it has no such key.
std::string ConfigValue(std::string_view config, std::string_view key);

struct PthEntry {
  std::string folder;
  bool is_site = false;  // site.addsitedir adds it, and so reads its .pth files too.
};

// What the .pth files in `site` add to sys.path. Of their code, only a call of addsitedir with a
// literal is understood.
std::vector<PthEntry> ReadPthFiles(Tree& tree, const std::string& site);

// Unless it is no folder, or a site already.
void AddSite(Tree& tree, const std::string& folder, Environment& environment);
// Adds what the sites' .pth files name. Gives those of them that may be checkouts.
std::vector<std::string> AddPthFolders(Tree& tree, Environment& environment);

// From "python3.11", "python3.13t" or "3.11.7".
bool ReadPythonVersion(std::string_view text, Environment& environment);

// That which most of the wheels in the site are for. Nothing if none names one.
std::optional<Platform> PlatformOfWheels(Tree& tree, const std::string& site);

}  // namespace symdb
