// Writes a generation into a folder as a published index.
//
// New pieces go first and the head goes last, so a reader sees one whole generation or the other.
// Each head is also kept under its serial, which tells what older readers may still ask for.
#pragma once

#include "core/results/maintenance.h"
#include "db/published/layout.h"

namespace symdb {

struct PublishOptions {
  std::string folder;
  const db::SecretKey* key = nullptr;
  // Deletes what is needed only by heads that were replaced this many days ago or more. The head
  // that is being replaced is always left whole.
  std::optional<uint64_t> prune_days;
};

StatusOr<PublishResult> Publish(const db::Generation& generation, const PublishOptions& options);

}  // namespace symdb
