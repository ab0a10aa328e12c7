// Which of the listed files a sync takes.
#pragma once

#include <map>
#include <vector>

#include <set>
#include "core/packaging/requirement.h"
#include "core/records/filter.h"
#include "indexer/remote/listing.h"

namespace symdb {

struct SyncChoice {
  std::multimap<std::pair<Ecosystem, std::string>, Requirement>
      requirements;                      // Any may allow a file.
  std::vector<Requirement> constraints;  // Each that names a package must allow its files.
  std::set<std::string> providers;       // Each conda build that requires one is taken too.
  // By a requirement's text: the SHA-256 of each file that it allows, if it names any.
  std::map<std::string, std::vector<std::string>> hashes;
  bool all = false;
  bool one_python = false;
  Filter filter;        // Its system, architecture and Python.
  uint64_t newest = 0;  // Versions of each package; 0 for all.
  uint64_t shard = 0;   // From 0.
  uint64_t shards = 1;

  bool InShard(std::string_view name) const;
  bool PassesFilter(const ArtifactInfo& listed) const;
  bool Allows(const ArtifactInfo& listed) const;
  bool IsDependant(const ListedFile& file) const;
  bool Meets(const Requirement& requirement, const ArtifactInfo& listed) const;
  // Whether its marker can hold under the filter.
  bool Applies(const Requirement& requirement) const;
  // Applies `newest` and the shard to whole packages' allowed files, and sorts them.
  void Narrow(std::vector<ListedFile>& files) const;
};

// In which of three rounds a whole registry's file is taken.
enum class Round : uint8_t { kNewestForOnePython, kOlderForOnePython, kOtherPythons };
inline constexpr size_t kRounds = 3;

// For each of the files that Narrow has left.
std::vector<Round> RoundsOf(const SyncChoice& choice, std::span<const ListedFile> files);

// The conda subdirs that the filter allows.
std::vector<std::string_view> SubdirsOf(const Filter& filter);

}  // namespace symdb
