// Narrows a requirement to the versions that work.
#pragma once

#include <span>
#include <string>

#include "core/packaging/requirement.h"

namespace symdb {

struct TriedVersion {
  std::string version;
  bool works = false;  // In some build.
};

// `versions` are oldest first. With 1.0 failing, 1.1 and 1.2 working and 2.0 failing, "foo>=1"
// becomes "foo>=1.1,<2.0". Empty if none works.
std::string NarrowRequirement(const Requirement& declared, std::span<const TriedVersion> versions);

// For where none works, so that nothing says on which side to put a bound: "foo>=1,!=1.0,!=2.0".
std::string ExcludeVersions(const Requirement& declared, std::span<const TriedVersion> versions);

}  // namespace symdb
