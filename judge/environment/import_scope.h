// The native files that importing one module loads.
//
// `import pandas` runs pandas/__init__.py, whose imports lead to more Python files and to extension
// modules, in pandas and in NumPy. This follows the import statements, and from an extension module
// the dotted names of its siblings that it spells. What a package opens with ctypes cannot be
// followed, so every such library of a package that is reached counts.
#pragma once

#include <set>
#include <string>

#include "judge/environment/environment.h"

namespace symdb {

struct ImportScope {
  std::set<std::string> required;  // Modules that load whatever happens.
  std::set<std::string> possible;  // Those behind a condition.
  std::set<std::string> sources;   // The files of Python code that it always runs.
  std::set<std::string> missing;  // The top-level modules that those import, and that have no file.
  std::set<std::string> tops;     // The top folders that are reached.
};

// Adds to `scope`. Fails if the environment has no such module.
Status FollowImport(Tree& tree, const Environment& environment, const std::string& name,
                    ImportScope& scope);

// Whether importing the module's own package loads it, whatever happens.
bool IsImportedWithItsPackage(Tree& tree, Environment& environment, const InstalledPackage& package,
                              const std::string& module);

// What importing the package loads of its own.
ImportScope ScopeOfPackage(Tree& tree, const Environment& environment,
                           const InstalledPackage& package);

}  // namespace symdb
