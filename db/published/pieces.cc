#include "db/published/pieces.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "db/coding.h"

namespace symdb::db {
namespace {

constexpr size_t kMostMemoryBytes = size_t{192} << 20;
// Once this many of a bundle's pieces were needed, the others are likely to be.
constexpr size_t kMissesForBundle = 4;

// Runs the tasks side by side, since they mostly wait. Stops at the first failure.
Status RunAll(size_t count, const std::function<Status(size_t)>& task) {
  std::vector<Status> results(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = 0; (i = next++) < count;) {
      results[i] = task(i);
      if (!results[i].ok()) next = count;
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min(count, kParallelRequests); ++i) helpers.emplace_back(work);
    work();
  }
  for (const Status& result : results) RETURN_IF_ERROR(result);
  return OkStatus();
}

size_t PositionOf(const std::vector<PieceRef>& refs, std::string_view key) {
  const auto after = std::ranges::upper_bound(refs, key, std::less(), &PieceRef::first_key);
  return std::max<size_t>(after - refs.begin(), 1) - 1;
}

// The positions, from the first up to the last but not it, that may hold keys with a prefix.
std::pair<size_t, size_t> PositionsOf(const std::vector<PieceRef>& refs, std::string_view prefix,
                                      size_t most) {
  const size_t first = PositionOf(refs, prefix);
  size_t end = refs[first].first_key <= prefix ? first + 1 : first;
  while (end < refs.size() && end - first < most && refs[end].first_key.starts_with(prefix)) ++end;
  return {first, end};
}

template <class T>
void SortAndKeepOnce(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

PiecePlace FirstOfBundle(const PiecePlace& place) {
  return {place.run, place.listing, place.piece - place.piece % kBundlePieces};
}

}  // namespace

StatusOr<const PieceListing*> Pieces::Listing(size_t run, size_t listing) {
  {
    const std::lock_guard lock(mutex_);
    const auto known = listings_.find({run, listing});
    if (known != listings_.end()) return &known->second;
  }
  const PieceRef& ref = runs_[run][listing];
  std::optional<std::string> bytes = hosts_->cache().Get(ref.digest);
  if (!bytes) {
    ASSIGN_OR_RETURN(bytes, hosts_->Download(ref.digest, ref.size));
    hosts_->cache().Put(ref.digest, *bytes);
  }
  ASSIGN_OR_RETURN(PieceListing decoded, PieceListing::Decode(*bytes));
  const std::lock_guard lock(mutex_);
  return &listings_.try_emplace({run, listing}, std::move(decoded)).first->second;
}

Status Pieces::FetchListings(std::vector<ListingPlace> places) {
  SortAndKeepOnce(places);
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(places, [this](const ListingPlace& place) { return listings_.contains(place); });
  }
  return RunAll(places.size(),
                [&](size_t i) { return Listing(places[i].first, places[i].second).status(); });
}

StatusOr<PiecePlace> Pieces::Find(size_t run, std::string_view key) {
  const size_t position = PositionOf(runs_[run], key);
  ASSIGN_OR_RETURN(const PieceListing* listing, Listing(run, position));
  return PiecePlace{run, position, PositionOf(listing->pieces, key)};
}

StatusOr<std::optional<PiecePlace>> Pieces::After(const PiecePlace& place) {
  ASSIGN_OR_RETURN(const PieceListing* listing, Listing(place.run, place.listing));
  if (place.piece + 1 < listing->pieces.size())
    return std::optional(PiecePlace{place.run, place.listing, place.piece + 1});
  if (place.listing + 1 < runs_[place.run].size())
    return std::optional(PiecePlace{place.run, place.listing + 1, 0});
  return std::optional<PiecePlace>();
}

bool Pieces::IsAtHand(const Digest& digest) {
  {
    const std::lock_guard lock(mutex_);
    if (decoded_.contains(digest) || downloaded_.contains(digest)) return true;
  }
  return hosts_->cache().Has(digest);
}

// The caller holds the mutex.
void Pieces::CountMemory(size_t bytes) {
  memory_bytes_ += bytes;
  if (memory_bytes_ <= kMostMemoryBytes) return;
  downloaded_.clear();
  decoded_.clear();
  memory_bytes_ = bytes;
}

StatusOr<std::string> Pieces::Download(const PiecePlace& place, bool whole_bundle) {
  ASSIGN_OR_RETURN(const PieceListing* listing, Listing(place.run, place.listing));
  const PieceRef& wanted = listing->pieces[place.piece];
  std::span<const PieceRef> refs(&wanted, 1);
  Digest digest = wanted.digest;
  if (whole_bundle) {
    refs = std::span(listing->pieces).subspan(FirstOfBundle(place).piece);
    refs = refs.first(std::min(refs.size(), kBundlePieces));
    digest = listing->bundles[place.piece / kBundlePieces];
  }
  uint64_t size = 0;
  for (const PieceRef& ref : refs) size += ref.size;
  ASSIGN_OR_RETURN(const std::string file, hosts_->Download(digest, size));
  Decoder decoder(file);
  std::string own;
  for (const PieceRef& ref : refs) {
    const std::string_view bytes = decoder.Raw(ref.size);
    if (DigestOf(bytes) != ref.digest) return Damaged("a bundle does not hold its pieces");
    if (&ref == &wanted) own = bytes;
    hosts_->cache().Put(ref.digest, bytes);
    const std::lock_guard lock(mutex_);
    CountMemory(bytes.size());
    downloaded_[ref.digest] = bytes;
  }
  return own;
}

Status Pieces::Fetch(std::vector<PiecePlace> places) {
  SortAndKeepOnce(places);
  std::map<PiecePlace, std::vector<PiecePlace>> by_bundle;
  for (const PiecePlace& place : places) {
    ASSIGN_OR_RETURN(const PieceListing* listing, Listing(place.run, place.listing));
    if (!IsAtHand(listing->pieces[place.piece].digest))
      by_bundle[FirstOfBundle(place)].push_back(place);
  }
  std::vector<std::pair<PiecePlace, bool>> requests;
  for (const auto& [bundle, missing] : by_bundle) {
    const std::lock_guard lock(mutex_);
    misses_[bundle] += missing.size();
    if (misses_[bundle] >= kMissesForBundle || prefer_bundles_) {
      requests.emplace_back(bundle, true);
    } else {
      for (const PiecePlace& place : missing) requests.emplace_back(place, false);
    }
  }
  return RunAll(requests.size(),
                [&](size_t i) { return Download(requests[i].first, requests[i].second).status(); });
}

Status Pieces::Prefetch(std::span<const std::string> prefixes, size_t most) {
  std::vector<ListingPlace> listings;
  std::vector<std::string_view> prefix_of_listing;
  for (size_t run = 0; run < runs_.size(); ++run) {
    for (const std::string& prefix : prefixes) {
      const auto [first, end] = PositionsOf(runs_[run], prefix, std::min<size_t>(most, 2));
      for (size_t i = first; i < end; ++i) {
        listings.emplace_back(run, i);
        prefix_of_listing.push_back(prefix);
      }
    }
  }
  RETURN_IF_ERROR(FetchListings(listings));
  std::vector<PiecePlace> places;
  for (size_t i = 0; i < listings.size(); ++i) {
    const auto [run, position] = listings[i];
    ASSIGN_OR_RETURN(const PieceListing* listing, Listing(run, position));
    const auto [first, end] = PositionsOf(listing->pieces, prefix_of_listing[i], most);
    for (size_t piece = first; piece < end; ++piece) places.push_back({run, position, piece});
  }
  return Fetch(std::move(places));
}

Status Pieces::ReadAhead(PiecePlace place, size_t count) {
  ASSIGN_OR_RETURN(const PieceListing* listing, Listing(place.run, place.listing));
  if (IsAtHand(listing->pieces[place.piece].digest)) return OkStatus();
  std::vector<PiecePlace> places;
  for (; places.size() < count && place.piece < listing->pieces.size(); ++place.piece)
    places.push_back(place);
  return Fetch(std::move(places));
}

StatusOr<std::shared_ptr<const Changes>> Pieces::Read(const PiecePlace& place) {
  ASSIGN_OR_RETURN(const PieceListing* listing, Listing(place.run, place.listing));
  const Digest& digest = listing->pieces[place.piece].digest;
  std::optional<std::string> bytes;
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = decoded_.find(digest); known != decoded_.end()) return known->second;
    if (const auto kept = downloaded_.find(digest); kept != downloaded_.end()) bytes = kept->second;
  }
  if (!bytes) bytes = hosts_->cache().Get(digest);
  if (!bytes) {
    ASSIGN_OR_RETURN(bytes, Download(place, prefer_bundles_));
  }
  const auto changes = std::make_shared<Changes>();
  for (Decoder decoder(*bytes); !decoder.done();)
    RETURN_IF_ERROR(changes->AddBlock(decoder.Text()));
  const std::lock_guard lock(mutex_);
  CountMemory(changes->memory_bytes());
  return decoded_[digest] = changes;
}

}  // namespace symdb::db
