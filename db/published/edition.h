// A generation on a disk, seen as the files of a published index. Nothing is copied: a piece is
// made from its sorted file when it is asked for.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "db/published/layout.h"

namespace symdb::db {

// One sorted file. It stays readable after a writer has deleted it. Thread-safe.
class CutFile {
 public:
  static StatusOr<std::shared_ptr<const CutFile>> Open(const std::string& path);

  // The same for the same file in every generation, since they share it by a hard link.
  static std::string IdentityOf(const std::string& path);

  const std::string& identity() const { return identity_; }
  const RunListings& listings() const { return listings_; }

  // Pieces, bundles and listings, with their sizes.
  std::vector<std::pair<Digest, uint64_t>> Files() const;
  std::optional<std::string> Read(const Digest& digest) const;

 private:
  // Some blocks or, for a listing, its bytes.
  struct Content {
    std::span<const std::string_view> blocks;
    std::string bytes;
    uint64_t size = 0;
  };

  PieceRef AddBlocks(std::span<const std::string_view> blocks);
  Status Cut();

  std::string identity_;
  std::shared_ptr<const MappedFile> file_;
  std::vector<std::string_view> blocks_;
  RunListings listings_;
  std::map<Digest, Content> contents_;
};

using CutFiles = std::vector<std::shared_ptr<const CutFile>>;

struct Edition {
  PublishedHead head;  // Without its serial and its date.
  CutFiles files;
};

// Reads the whole generation, apart from the files that are among `known`. One that may hold
// secrets (db/old_secrets.h) is first rewritten without them, in a temporary folder.
StatusOr<Edition> MakeEdition(const Generation& generation, const CutFiles& known = {});

}  // namespace symdb::db
