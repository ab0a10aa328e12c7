// The last step of a sync: downloads and indexes the files that are wanted, within the budget.
#pragma once

#include "indexer/spool.h"
#include "indexer/sync.h"

namespace symdb {

// Tells files apart, and holds no secret.
std::string AddressOf(const ListedFile& file);
// Stands in for a local file's time.
uint64_t StampOf(const ListedFile& file);

// Takes the spools in order, and adds to `result`, whose plan counts their files.
Status DownloadWanted(std::span<Spool> wanted, const SyncOptions& options, HttpClient& http,
                      db::Writer& writer, SyncResult& result);

// For a dry run: gives `visit` the files that the budget has room for, by their listed sizes.
Status ForEachWithinBudget(std::span<Spool> wanted, const SyncBudget& budget,
                           const std::function<void(uint8_t spool, const ListedFile&)>& visit);

}  // namespace symdb
