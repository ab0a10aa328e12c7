// Listed files that wait their turn, on disk once they are many.
//
// A channel can list a million files, which take gigabytes as records. A spool deals them into
// parts by their package's name, and gives them back a few whole packages at a time.
#pragma once

#include <array>
#include <functional>
#include <set>

#include "indexer/remote/listing.h"

namespace symdb {

inline constexpr size_t kFilesAtOnce = 10'000;

class Spool {
 public:
  Status Add(const ListedFile& file);

  // What is added from here on can be taken back, as when a listing turns out to be cut short.
  void BeginListing() { ++listing_; }
  void DropListing() { dropped_.insert(listing_); }

  // In batches of about `size`, until `visit` returns false.
  using Visitor = std::function<StatusOr<bool>(std::vector<ListedFile>)>;
  Status ForEachBatch(size_t size, const Visitor& visit);

 private:
  struct Part {
    std::string pending;
    std::vector<std::pair<uint64_t, size_t>> written;  // Offsets and sizes.
  };

  Status Read(const Part& part, std::vector<ListedFile>& files);

  std::array<Part, 256> parts_;
  std::optional<File> file_;
  uint64_t file_size_ = 0;
  uint64_t listing_ = 0;
  std::set<uint64_t> dropped_;
};

}  // namespace symdb
