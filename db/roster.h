// What a question needs to know of a package's builds without reading their records.
//
// grpcio has thousands of wheels. A lookup shows a hundred of them, but says of every version
// whether it has the symbol, and has to know which wheels a filter lets through. A roster holds
// just that, in a few bytes for each build.
#pragma once

#include <span>

#include "core/records/filter.h"
#include "db/records.h"

namespace symdb::db {

// For fewer builds no roster is stored, and a reader makes it from their records.
inline constexpr uint32_t kLeastBuildsForRoster = 64;

// The builds of one version, which stand together in the roster.
struct Release {
  std::string name;
  std::string version;
  uint32_t builds = 0;
};

// See OutlineOf.
struct Outline : ArtifactInfo {};

// A build's "rank" is its position, oldest first.
struct Roster {
  std::vector<Release> releases;
  std::vector<Outline> outlines;     // Each distinct one.
  std::vector<uint32_t> numbers;     // By rank.
  std::vector<uint32_t> outline_of;  // By rank.

  bool IsConsistent() const;
};

using NumberedInfo = std::pair<uint32_t, ArtifactInfo>;

// Also puts `infos` in the order of their ranks.
Roster MakeRoster(std::vector<NumberedInfo>& infos);

}  // namespace symdb::db
