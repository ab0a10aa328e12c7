// What `impact` answers: the builds that allow one release of a provider, and cannot load with it.
#pragma once

#include "core/base/status.h"
#include "core/results/compat.h"

namespace symdb {

struct BrokenBuild {
  CompatResult::Build build;
  ArtifactPtr provider;  // The first build that it fails with.
  std::vector<std::string> symbols;
  std::vector<std::string> libraries;  // As in CompatCell.
  std::optional<NumpyBuild> numpy;
  std::string declared;  // Empty if it declares nothing of the provider.
  // That which leaves out the versions that lack the same. Empty if it loads with another build of
  // this version, since no bound tells those apart.
  std::string requirement;
};

// A package of which some builds could not be judged.
struct UnjudgedPackage {
  enum class Kind : uint8_t {
    kNotIndexed,   // What is missing may be in a package that is not.
    kUndeclared,   // It does not require the provider, and gets such a library through another
                   // package.
    kOtherPython,  // No indexed build of it is for a Python of the provider's.
  };
  Kind kind = Kind::kNotIndexed;
  std::string name;

  auto operator<=>(const UnjudgedPackage&) const = default;
};
constexpr auto Spellings(UnjudgedPackage::Kind) {
  return Spelled("not-indexed", "undeclared", "other-python");
}

struct ImpactResult {
  ArtifactPtr provider;    // The first of its builds.
  uint64_t loading = 0;    // Builds that allow it and load.
  uint64_t excluding = 0;  // Builds that link it, and whose requirements leave it out.
  std::vector<BrokenBuild> broken;
  std::vector<UnjudgedPackage> unchecked;
  Status inconclusive;  // Why it is no pass, though nothing breaks.
  uint64_t time = 0;    // When it was asked, in seconds since 1970.
};

}  // namespace symdb
