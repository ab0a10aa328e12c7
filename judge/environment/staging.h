// Puts builds into a model of an environment, as an installer would.
#pragma once

#include <map>
#include <mutex>
#include "judge/dependencies.h"
#include "judge/environment/environment.h"
#include "query/index.h"

namespace symdb {

// The indexed builds of a package that install in this environment, oldest first: by architecture,
// Python and C library, and not yanked.
StatusOr<std::vector<Build>> InstallableBuilds(Index& index, const Environment& environment,
                                               Ecosystem ecosystem, const std::string& name);

// Those, and one build for another Python of each version that has none.
StatusOr<std::vector<Build>> BuildsToOffer(Index& index, const Environment& environment,
                                           Ecosystem ecosystem, const std::string& name);

// Takes out the installed package of the same name. The binaries have their tables.
void Stage(const Artifact& artifact, Tree& tree, Environment& environment);

// The files of indexed builds, for the trees that stage one build several times. Thread-safe.
class StagedFiles {
 public:
  Tree::ObjectPtr Find(const Build& build, const Binary& binary);
  void Add(const Build& build, const Binary& binary, Tree::ObjectPtr file);
  void KeepOnly(std::span<const Build> builds);

 private:
  std::mutex mutex_;
  // By the build's hash, and then by path.
  std::map<std::string, std::map<std::string, Tree::ObjectPtr>> files_;
};

// The same for an indexed build, whose tables are read when the model asks for them. `index` and
// `status`, which takes the errors of those reads, must outlive the tree and `known`.
void Stage(Index& index, const Build& build, Tree& tree, Environment& environment, Status& status,
           StagedFiles* known = nullptr);

}  // namespace symdb
