// The files that tell Python where its packages are: pyvenv.cfg and .pth files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "judge/loader/tree.h"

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

}  // namespace symdb
