#include "query/contents_cache.h"

namespace symdb {

StatusOr<std::shared_ptr<const ArtifactContents>> ContentsCache::Read(const db::ArtifactRef& ref) {
  constexpr uint64_t kMostBinaries = 30'000;  // About 50 MB.
  const std::pair key(ref.package, ref.number);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  ASSIGN_OR_RETURN(ArtifactContents contents, catalog_.reader().ReadContents(ref));
  binaries_ += contents.binaries.size() + 1;
  auto shared = std::make_shared<const ArtifactContents>(std::move(contents));
  if (binaries_ <= kMostBinaries) known_[key] = shared;
  return shared;
}

}  // namespace symdb
