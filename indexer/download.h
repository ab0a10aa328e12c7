// One listed file to its record, keeping nothing on disk.
#pragma once

#include <semaphore>

#include "db/generations.h"
#include "indexer/package/package_reader.h"
#include "indexer/read_pool.h"
#include "indexer/remote/listing.h"

namespace symdb {

// What the downloads of one batch share.
struct DownloadContext {
  HttpClient& http;
  std::counting_semaphore<>& cores;  // One is held while a package is unpacked.
  bool skim = false;     // Otherwise each file is downloaded whole, and its hash is checked.
  db::Generation known;  // In which the members of sibling wheels are looked for.
};

Status DownloadPackage(const DownloadContext& context, const ListedFile& listed,
                       ReadMonitor& monitor, Obtained& out);

// Takes over what only a listing knows. Returns whether that changed anything.
bool ApplyListing(const ListedFile& listed, Artifact& artifact);

}  // namespace symdb
