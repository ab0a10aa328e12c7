// A package and its dependencies, installed into an empty tree for the loader model.
//
// A wheel links libc.so.6 and perhaps libtorch.so, and holds neither. Its dependencies come from
// the index, each in the allowed build that suits it best. The platform's own libraries, and those
// that no indexed package holds, are stood in for by empty ones. So the model gets as far as the
// symbols, and a symbol that a stand-in may have is never called missing.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/check/local_platform.h"
#include "diagnose/check/review.h"
#include "diagnose/environment/importer.h"

namespace symdb {

class TrialInstall {
 public:
  // The review must outlive it.
  explicit TrialInstall(Review& review) : review_(review), environment_(review.target) {}

  Status Install();

  struct Imports {
    std::vector<Attempt> attempts;
    std::vector<std::string> foreign_modules;
  };
  // Of the package's own modules, and of its libraries that none of its others links.
  Imports ImportAll();

  Tree& tree() { return tree_; }
  const Environment& environment() const { return environment_; }
  const Status& read_status() const { return read_status_; }  // Of the index, during imports.

  bool HasStandIn(const std::string& library) const { return absent_.contains(library); }
  // Whether a stand-in for a library that is not known at all is in the failure's scope.
  bool HasUnknownLibrary(const LoadFailure& failure);

  // The package's own requirements of which no allowed build is indexed.
  const std::set<std::string>& unindexed() const { return unindexed_; }
  // Every dependency is staged, even those of its extras and of its dependencies.
  bool complete() const { return maybe_installed_.empty(); }
  // Whether one of these is of a dependency, staged or not.
  bool MayBeInstalled(std::span<const ArtifactPtr> builds) const;

  bool IsOwn(const std::string& path) const;
  // The path as its package has it, with that package.
  FileRef Refer(const std::string& path) const;

 private:
  void ChoosePython();
  Status StageDependencies();
  void AddStandIns();
  bool ComesFromPlatform(const Symbol& symbol);

  Review& review_;
  Status read_status_;
  Tree tree_;
  Environment environment_;
  LocalPlatform local_;
  std::set<std::string> absent_;  // Libraries that have a stand-in.
  std::set<std::string> unindexed_;
  std::set<std::string> maybe_installed_;  // Those, and the extras' and the dependencies' own.
};

}  // namespace symdb
