// The pieces of one published head, fetched when they are first needed and as many at once as can
// be foreseen.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "db/published/blocks.h"
#include "db/published/hosts.h"

namespace symdb::db {

struct PiecePlace {
  size_t run = 0;
  size_t listing = 0;
  size_t piece = 0;  // Within the listing.

  auto operator<=>(const PiecePlace&) const = default;
};

// Thread-safe.
class Pieces {
 public:
  Pieces(std::unique_ptr<Hosts> hosts, std::vector<RunListings> runs)
      : hosts_(std::move(hosts)), runs_(std::move(runs)) {}

  size_t run_count() const { return runs_.size(); }
  bool MayHold(size_t run, std::string_view key) const { return key >= runs_[run][0].first_key; }

  // The piece that would hold `key`, or the run's first.
  StatusOr<PiecePlace> Find(size_t run, std::string_view key);
  // Empty at the end of the run.
  StatusOr<std::optional<PiecePlace>> After(const PiecePlace& place);
  StatusOr<std::shared_ptr<const Changes>> Read(const PiecePlace& place);

  // Fetches, from all runs at once, the first `most` pieces that may hold keys with each prefix.
  Status Prefetch(std::span<const std::string> prefixes, size_t most);
  // Fetches this piece and some after it, unless it is at hand.
  Status ReadAhead(PiecePlace place, size_t count);

  void PreferBundles() { prefer_bundles_ = true; }

 private:
  using ListingPlace = std::pair<size_t, size_t>;  // A run, and one of its listings.

  StatusOr<const PieceListing*> Listing(size_t run, size_t listing);
  Status FetchListings(std::vector<ListingPlace> places);
  bool IsAtHand(const Digest& digest);
  Status Fetch(std::vector<PiecePlace> places);
  // With `whole_bundle`, the piece comes with its neighbours. Gives its own bytes.
  StatusOr<std::string> Download(const PiecePlace& place, bool whole_bundle);
  void CountMemory(size_t bytes);

  const std::unique_ptr<Hosts> hosts_;
  const std::vector<RunListings> runs_;
  std::atomic<bool> prefer_bundles_ = false;

  std::mutex mutex_;
  std::map<ListingPlace, PieceListing> listings_;  // Never dropped.
  std::map<PiecePlace, size_t> misses_;            // By a bundle's first piece.
  std::map<Digest, std::string> downloaded_;       // The disk's cache may be off, or small.
  std::map<Digest, std::shared_ptr<const Changes>> decoded_;
  size_t memory_bytes_ = 0;  // Of those two.
};

}  // namespace symdb::db
