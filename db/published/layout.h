// The files of a published index; docs/format.md has their bytes.
//
// Each sorted run of a generation is cut into pieces of about 28 KB. A listing names up to 240
// pieces by their first keys, and the head names each run's listings in the same way. So any key is
// two requests from the head, and all runs can be asked at once. Every 12 pieces are also offered
// as one bundle, for questions that read much. All files but the head are named by their SHA-256.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "db/generations.h"
#include "db/published/signature.h"

namespace symdb::db {

inline constexpr uint64_t kPublishedVersion = 1;
inline constexpr size_t kBundlePieces = 12;

using Digest = std::array<char, 32>;
Digest DigestOf(std::string_view bytes);

// Relative to the index's address.
std::string PiecePath(const Digest& digest);
// Empty if `path` is none that PiecePath gives.
std::optional<Digest> DigestOfPath(std::string_view path);

// A piece or a listing. It holds the run's keys from `first_key` up to the next one's.
struct PieceRef {
  std::string first_key;  // Or a shorter text between that key and the one before it.
  Digest digest{};
  uint64_t size = 0;
};

struct PieceListing {
  std::vector<PieceRef> pieces;
  std::vector<Digest> bundles;

  std::string Encode() const;
  static StatusOr<PieceListing> Decode(std::string_view bytes);
};

using RunListings = std::vector<PieceRef>;

struct PublishedHead {
  uint64_t serial = 0;
  uint64_t date = 0;  // In seconds since 1970.
  uint64_t index_format = 0;
  std::string meta;                 // The generation's record.
  std::vector<uint64_t> run_sizes;  // As `stats` gives them.
  std::vector<RunListings> runs;    // Newest first.
  bool is_signed = false;           // As it was decoded, rightly or not.

  // The date leads, so that an index can be published anew in an empty folder.
  bool IsOlderThan(const PublishedHead& other) const {
    return std::tie(date, serial) < std::tie(other.date, other.serial);
  }

  // Either key may be null.
  std::string Encode(const SecretKey* key) const;
  static StatusOr<PublishedHead> Decode(std::string_view file, const PublicKey* key);
};

}  // namespace symdb::db
