// A saved report is posted in public, and /scratch/alice/secret-project/.venv says more than a
// diagnosis needs. So each name in a path becomes "dir1", "dir2" and so on, unless it is a part of
// the installed software or a name that every system has. One name has one disguise everywhere, so
// that search paths and links still lead where they did.
#pragma once

#include <map>
#include <set>
#include <string>

#include "judge/environment/environment.h"

namespace symdb {

class PathDisguise {
 public:
  PathDisguise(const Tree& tree, const Environment& environment);

  // For a path, or for several with colons between them.
  std::string Of(std::string_view paths);

  // Whether it lies in the environment or in a folder of the system's libraries.
  bool IsOfSoftware(std::string_view path) const;

 private:
  bool MayBeShown(std::string_view name) const;

  std::vector<std::string> roots_;
  std::set<std::string, std::less<>> software_names_;
  std::map<std::string, std::string, std::less<>> disguises_;
};

}  // namespace symdb
