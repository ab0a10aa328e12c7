#pragma once

#include <string>

#include "judge/environment/environment.h"

namespace symdb {

// An environment with the files that it is in.
struct EnvironmentTree {
  Tree tree;
  Environment environment;
  std::string root;  // Where the tree is on this machine. Empty for its own.

  // The path within the tree of a file that the user names, who may name it from outside.
  std::string Resolve(const std::string& path) const;
};

// `name` is as for ReadEnvironment, or the path of a saved report. With `root`, it is a path within
// that tree, and this process's variables do not count.
StatusOr<EnvironmentTree> OpenEnvironment(const std::string& name, const std::string& root,
                                          const Variables& variables);

// The same in a saved container image, with the variables that its processes start with.
StatusOr<EnvironmentTree> OpenEnvironmentInImage(const std::string& name, const std::string& image);

}  // namespace symdb
