// The state that the parts of a check share.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/results/diagnosis.h"
#include "diagnose/facts/facts.h"
#include "judge/environment/staging.h"

namespace symdb {

struct Review {
  const Artifact& artifact;
  Index& index;
  Environment target;  // Has no packages. A Python minor version of 0 stands for any.
  Diagnosis result;

  std::vector<Requirement> requirements;  // That can hold on the target, with any extra.
  std::map<std::string, Build> best;      // By package: the allowed build that suits it best.
  std::set<std::string> blamed;  // Symbols and libraries that a dependency's range explains.

  // It is a library by itself, which declares nothing.
  bool IsLoneLibrary() const { return artifact.info.name.empty(); }
  std::vector<const Binary*> Loadable() const;
  // What its Python code does. Each is false if that was not read.
  bool LoadsOnlyByImport() const;
  bool OpensGlobally() const { return artifact.calls && artifact.calls->opens_globally; }

  // The facts that every flaw of this file starts from. `path` is within the package, or empty.
  Facts FactsAbout(const std::string& path) const;
  // Asks the rules for the cause, and adds the finding unless there is one with the same id.
  // `released` is the cause under which a baseline of release 0.1.0 may list it, if that can be
  // another.
  Finding& Add(const Facts& facts, std::string_view subject, std::optional<Cause> released = {});
  void Skip(const Unchecked& what);
};

// The platforms that its first tag or its conda subdir names.
std::vector<Platform> ClaimsOf(const ArtifactInfo& info);

// The builds of each declared dependency.
Status CheckRanges(Review& review);

// The package as installed with its dependencies, in the loader model.
Status CheckLayout(Review& review);

// What the binaries say by themselves: platform needs, search paths and the string ABI.
void CheckTags(Review& review);

}  // namespace symdb
