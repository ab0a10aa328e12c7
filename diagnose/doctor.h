// What will fail to load in an environment, why, and the fix.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/diagnosis.h"
#include "diagnose/environment/environment.h"
#include "diagnose/loader/process.h"
#include "query/catalog.h"

namespace symdb {

// An environment with the files that it is in.
struct Patient {
  Tree tree;
  Environment environment;
  std::string root;  // Where the tree is on this machine. Empty for its own.
};

// `name` is as for ReadEnvironment, or the path of a saved report. With `root`, it is a path within
// that tree, and this process's variables do not count.
StatusOr<Patient> OpenEnvironment(const std::string& name, const std::string& root,
                                  const Variables& variables);

struct DoctorOptions {
  std::vector<std::string> files;  // To load in place of all the modules, as the user names them.
  bool list_libraries = false;
  // If set, only the failures that it accepts count, and they count even in an optional part.
  std::function<bool(const Failure&)> concerns;
};

// `catalog` may be null.
StatusOr<Diagnosis> Examine(Patient& patient, Catalog* catalog, const DoctorOptions& options);

}  // namespace symdb
