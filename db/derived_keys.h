// The keys that only speed questions up: search postings, relatives and library names. They can be
// made again from the rest of the index, and may point at what was removed, so a query checks each
// candidate that they give.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>

#include "core/abi/signature.h"
#include "db/batch.h"
#include "db/id_list.h"
#include "db/reader.h"

namespace symdb::db {

// Changes with the way in which keys are derived, and with LLVM, whose text is searched.
uint32_t DerivedVersion();

// The distinct trigrams of `text`, in which case is not regarded.
std::vector<uint32_t> TrigramsOf(std::string_view text);

// Hashes of the few characters around each place where two words meet: "rseSch" in parseSchema,
// and likewise at "_" and "::". Among millions of names every trigram is common, and these are not.
// Which places count depends on case, and the hash does not.
std::vector<uint32_t> JunctionsOf(std::string_view text);

class DerivedKeys {
 public:
  // Ids come in ascending order.
  void AddName(NameId id, std::string_view name);
  void AddArtifact(const PackageKey& package, const ArtifactContents& contents);

  // Joins the keys with the stored ones.
  void Write(Batch& batch);
  // Replaces the stored ones.
  Status Replace(const Store& store, Batch& batch);

  // Adds all that the index holds.
  Status AddStored(Reader& reader);

 private:
  void AddTrigrams(uint64_t block, std::string_view text, std::string& previous);
  void EndBlock();
  template <class Visit>
  void ForEach(Visit visit);

  std::vector<uint64_t> in_block_;        // A bit for each trigram of the current block.
  std::vector<uint32_t> block_trigrams_;  // The same as a list, with room after it.
  size_t block_trigram_count_ = 0;
  std::vector<std::pair<uint64_t, IdListBuilder>> postings_;  // Of a trigram and a segment.
  std::vector<uint32_t> latest_posting_;                      // By trigram.
  std::vector<uint64_t> junctions_;                           // A hash and a block.
  std::vector<uint64_t>
      recent_;  // By a hash's low bits: the last of `junctions_`, to skip repeats.
  std::string previous_name_;
  std::string previous_text_;
  uint64_t block_ = UINT64_MAX;
  std::vector<std::pair<uint64_t, uint64_t>> relatives_;  // A packed key, and an id with its tag.
  std::set<std::string> libraries_;
};

}  // namespace symdb::db
