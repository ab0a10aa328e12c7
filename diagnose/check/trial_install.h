// A package and its dependencies, as an imagined environment. Each dependency comes from the index,
// in the allowed build that suits the package best.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/check/review.h"
#include "judge/environment/imagined.h"
#include "judge/environment/importer.h"
#include "judge/environment/local_system.h"

namespace symdb {

class TrialInstall {
 public:
  // The review must outlive it.
  explicit TrialInstall(Review& review);

  Status Install();

  struct Imports {
    std::vector<Attempt> attempts;
    std::vector<std::string> foreign_modules;
    std::set<std::string> left_to_system;
  };
  // Of the package's own modules, and of its libraries that none of its others links.
  Imports ImportAll();

  Tree& tree() { return imagined_.files().tree; }
  const Environment& environment() const { return imagined_.environment(); }
  Status read_status() const { return imagined_.status(); }  // Of the index, during imports.
  const UnseenLibraries& unseen() const { return imagined_.unseen(); }

  // No installed package has a library of that name.
  bool IsAbsent(const std::string& library) const;
  // One of the dependencies needs it too, so something that it requires brings it.
  bool IsNeededByDependency(const std::string& library) const {
    return needed_by_dependencies_.contains(library);
  }
  // The package's own requirements of which no allowed build is indexed.
  const std::set<std::string>& unindexed() const { return unindexed_; }
  // Every dependency is staged, even those of its extras and of its dependencies.
  bool complete() const { return maybe_installed_.empty(); }
  // Whether one of these is of a dependency, staged or not.
  bool MayBeInstalled(std::span<const ArtifactPtr> builds) const;

  // The path of an installed library that has it. Empty if there is none.
  std::string HolderOf(const Symbol& symbol);

  bool IsOwn(const std::string& path) const;
  // The path as its package has it, with that package.
  FileRef Refer(const std::string& path) const;

 private:
  Review& review_;
  LocalSystem local_;
  ImaginedEnvironment imagined_;
  std::set<std::string> needed_by_dependencies_;
  std::set<std::string> unindexed_;
  std::set<std::string> maybe_installed_;  // Those, and the extras' and the dependencies' own.
};

}  // namespace symdb
