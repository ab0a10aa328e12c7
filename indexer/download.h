// One listed file to its record, keeping nothing on disk.
#pragma once

#include <semaphore>

#include "indexer/package/package_reader.h"
#include "indexer/remote/listing.h"

namespace symdb {

// Holds one of `cores` while it unpacks, and not while it waits for the network.
StatusOr<Artifact> DownloadPackage(HttpClient& http, const ListedFile& listed,
                                   std::counting_semaphore<>& cores, ReadMonitor& monitor);

// Takes over what only a listing knows. Returns whether that changed anything.
bool ApplyListing(const ListedFile& listed, Artifact& artifact);

}  // namespace symdb
