// What a build's declared requirements allow. Every command reads them here.
//
// `torch>=2.1; python_version >= "3.10"` binds only some Pythons, and `torch<2; extra == "old"`
// only those who ask for that extra. If a marker cannot be decided, the package counts as required,
// and its range rules no build out.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include "core/packaging/bounds.h"
#include "core/packaging/requirement.h"
#include "core/records/binary.h"

namespace symdb {

// Those that hold for the target, with its extras. conda's virtual packages are left out.
std::vector<Requirement> RequirementsThatHold(Ecosystem ecosystem,
                                              const std::vector<std::string>& texts,
                                              const MarkerTarget& target);
std::set<std::string> NamesRequired(Ecosystem ecosystem, const std::vector<std::string>& texts,
                                    const MarkerTarget& target);
// Those, and the ones that some extra would add.
std::vector<Requirement> RequirementsWithAnyExtra(Ecosystem ecosystem,
                                                  const std::vector<std::string>& texts,
                                                  const MarkerTarget& target);

// Of a version that the requirement rules out: whether it is too new, and not too old.
bool IsAboveRange(const Requirement& requirement, std::string_view version);

// "2.4" for "2.3.1", and "21" for "20". Empty if the version does not start so.
std::string NextSeries(std::string_view version);

// A bit for each minor release of Python 3.
using PythonSet = uint32_t;
// Those that the build installs for, and with `only` no other than that one.
PythonSet PythonsOf(const ArtifactInfo& build, std::optional<PythonVersion> only = std::nullopt);

// What one consumer declares of one provider, for all Pythons and extras at once.
class DeclaredRange {
 public:
  DeclaredRange(Ecosystem ecosystem, const std::vector<std::string>& texts, Platform platform,
                std::string_view provider);

  // Whether an installer may put the two together, for one of these Pythons. Nothing if the
  // consumer declares nothing of the provider for any of them.
  std::optional<bool> Allows(const ArtifactInfo& build, PythonSet pythons) const;
  // The requirement by which it may. Null if there is none.
  const Requirement* RequirementAllowing(const ArtifactInfo& build, PythonSet pythons) const;
  // Every requirement on the provider that holds for one of these Pythons.
  std::vector<Requirement> For(PythonSet pythons) const;

 private:
  struct Clause {
    Requirement requirement;
    PythonSet always = 0;      // For which it holds without any extra.
    PythonSet with_extra = 0;  // For which it holds at least with one.
  };
  std::vector<Clause> clauses_;
};

// The requirement that leaves out the versions that do not work, oldest first. Empty if none works.
// It also leaves out those that are not indexed and are known to fail alike: all of NumPy 2 for a
// module with `numpy`, and torch 2.4.0 if 2.4.1 fails.
std::string RequirementThatWorks(const Requirement& declared, std::vector<TriedVersion> tried,
                                 const std::optional<NumpyBuild>& numpy);

}  // namespace symdb
