// Does it load? Every command decides here what a missing symbol or library means.
//
// With all files at hand, whatever is missing is a failure. An index has only some packages, so
// what is missing may be in one that is unseen. A part of an index may thus give "unknown", and
// must not turn one verdict into the other.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>
#include "core/packaging/requirement.h"
#include "core/records/binary.h"
#include "judge/provider.h"

namespace symdb {

// From the best, so that the verdict on a whole is the greatest of those on its parts.
enum class Verdict : uint8_t { kLoads, kUnknown, kFails };

// For a symbol that no seen library has.
Verdict VerdictOnSymbol(const Provider& provider);

// The same for a consumer and one provider alone, as `compat` judges them. A symbol that is
// nobody's says nothing of that provider, and neither does one that the index may have failed to
// record.
Verdict VerdictOnPair(const Provider& provider, bool are_exports_whole);

// A library that a build of a package lacks, though it is of that package.
struct LostLibrary {
  std::string_view name;
  const ArtifactInfo& build;
  bool has_other_release = false;  // As libtiff.so.6 in place of libtiff.so.5.
  // Those of the build's requirements behind which some package is unseen.
  std::vector<Requirement> unseen_requirements;
  // For each build of the package that has the library, the names that it requires.
  std::vector<std::set<std::string>> required_by_holders;
  bool others_are_unseen = false;  // Packages that the consumer requires besides.
};
Verdict VerdictOnLibrary(const LostLibrary& lost);

// Whether the library is called after the package, as libtorch_cpu.so is.
bool IsNamesakeOfPackage(std::string_view library, std::string_view package);

// Python code may open a library by its path before it is needed, and an index has no Python code.
// So that is taken on trust, unless the consumer's own search path leads into the library's
// package: then it counts on finding the library there.
bool CountsOnSearchPath(const Binary& consumer, const Binary& library);

}  // namespace symdb
