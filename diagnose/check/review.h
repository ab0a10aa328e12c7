// The state that the parts of a check share.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/diagnosis.h"
#include "diagnose/staging.h"

namespace symdb {

struct Review {
  const Artifact& artifact;
  Catalog* catalog;
  Environment target;  // Has no packages. A Python minor version of 0 stands for any.
  Diagnosis result;

  std::vector<Requirement> requirements;  // That can hold on the target, with any extra.
  std::map<std::string, Build> best;      // By package: the allowed build that suits it best.
  std::set<std::string> blamed;  // Symbols and libraries that a dependency's range explains.

  // `subject` makes its id: it holds no version or hash of the package's own.
  Finding& Add(Cause cause, Confidence confidence, std::string_view subject, std::string summary);
  void Skip(std::string detail);  // Says what was not checked.
  std::vector<const Binary*> Loadable() const;
};

inline std::optional<Platform> FirstClaim(const ArtifactInfo& info) {
  const std::vector<Platform> claims =
      ClaimedPlatforms(info.tags.empty() ? info.subdir : info.tags[0]);
  return claims.empty() ? std::nullopt : std::optional(claims[0]);
}

// The builds of each declared dependency.
Status CheckRanges(Review& review);

// The package as installed with its dependencies, in the loader model.
Status CheckLayout(Review& review);

// What the binaries say by themselves: platform needs, search paths and the string ABI.
void CheckTags(Review& review);

}  // namespace symdb
