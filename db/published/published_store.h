// The store of a published index.
#pragma once

#include "db/published/hosts.h"

namespace symdb::db {

struct PublishedIndex {
  Generation generation;
  std::vector<std::string> warnings;  // Of addresses that were passed over.
};

// Makes one request, for the head.
StatusOr<PublishedIndex> OpenPublished(HostOptions options);

}  // namespace symdb::db
