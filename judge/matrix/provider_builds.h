// The builds of a provider, each with the libraries that it has left to its dependencies.
//
// conda's pytorch once held libtorch_cpu.so, and now requires the package libtorch, which does. To
// a consumer that is the same. So a build takes in each dependency that is released along with it,
// and each that has a library of its other builds.
#pragma once

#include <map>
#include <set>
#include "judge/dependencies.h"
#include "judge/matrix/builds.h"
#include "judge/verdict.h"

namespace symdb::matrix {

// What installing a build brings, as far as the index shows.
struct Brought {
  std::vector<Requirement> requirements;
  Dependencies dependencies;
};
// It passes over the package `left_out`.
StatusOr<Brought> DependenciesOf(Index& index, const BuildView& view,
                                 std::optional<PythonVersion> python,
                                 const std::string& left_out = "");

// Takes in the dependencies, at any depth, that have the build's version and a library that is
// called after it. They are one project, as pytorch and libtorch are.
Status AbsorbOwnParts(Index& index, BuildView& view, std::optional<PythonVersion> python);

class ProviderBuilds {
 public:
  // `judged` are the columns of the matrix. `others` only show whose a library or a symbol is.
  // `wanted` are the keys of the libraries that matter, by platform.
  using Keys = std::map<Platform, std::set<std::string>>;
  static StatusOr<ProviderBuilds> Gather(Index& index, std::vector<BuildView> judged,
                                         std::vector<BuildView> others, const Keys& wanted,
                                         std::optional<PythonVersion> python);
  static Keys KeysNeededBy(std::span<const BuildView> consumers);

  // The judged ones come first.
  std::span<const BuildView> all() const { return builds_; }
  std::span<const BuildView> judged() const { return all().first(judged_count_); }
  // Whether some build has a library with that key, for others to link.
  bool Owns(const std::string& key) const { return keys_.contains(key); }

  // For a library of the provider's that the build lacks.
  StatusOr<Verdict> VerdictOnLacking(size_t build, const std::string& name, bool others_are_unseen);
  StatusOr<bool> HasUnseenDependency(size_t build);
  // Whether an indexed dependency of the build has a library of that name.
  StatusOr<bool> BringsLibrary(size_t build, const std::string& name);

 private:
  ProviderBuilds(Index& index, std::optional<PythonVersion> python)
      : index_(&index), python_(python) {}

  StatusOr<const Brought*> BroughtBy(size_t build);
  Status AddSplitParts(size_t build, const std::set<std::string>& wanted);
  Status AddMovedLibraries(size_t build, const std::set<std::string>& wanted);
  void CollectKeys(const BuildView& view, const std::set<std::string>& wanted);

  Index* index_;
  std::optional<PythonVersion> python_;
  std::vector<BuildView> builds_;
  size_t judged_count_ = 0;
  std::set<std::string> keys_;
  std::map<size_t, Brought> brought_;
  std::map<size_t, std::set<std::string>> brought_keys_;  // Of the libraries of `brought_`.
  std::map<std::tuple<size_t, std::string, bool>, Verdict> verdicts_;
  std::map<std::string, std::vector<std::set<std::string>>> required_by_holders_;  // By key.
};

}  // namespace symdb::matrix
