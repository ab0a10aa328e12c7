// The records of artifacts that one command has decoded. A diagnosis asks for dozens of libraries,
// and the same few packages hold most of them.
#pragma once

#include <map>
#include <memory>

#include "query/catalog.h"

namespace symdb {

class ContentsCache {
 public:
  explicit ContentsCache(Catalog& catalog) : catalog_(catalog) {}  // Which must outlive it.

  StatusOr<std::shared_ptr<const ArtifactContents>> Read(const db::ArtifactRef& ref);

 private:
  Catalog& catalog_;
  std::map<std::pair<db::PackageKey, uint32_t>, std::shared_ptr<const ArtifactContents>> known_;
  uint64_t binaries_ = 0;
};

}  // namespace symdb
