// An index folder: a head file that names the current generation, and a folder for each generation.
//
// Opening RocksDB read-only beside a writer can succeed with keys missing. So a generation never
// changes. The writer builds the next one beside it and then replaces the head file, which
// publishes the whole commit at once. A reader holds a shared lock on its generation's folder, and
// the writer deletes the old ones that it can lock for itself.
#pragma once

#include <memory>
#include <string>

#include "core/os/file.h"
#include "core/records/index_origin.h"
#include "db/records.h"
#include "db/rocks_store.h"

namespace symdb::db {

// Earlier formats are read as they are, and the next commit raises the number.
inline constexpr uint64_t kFormatVersion = 3;

// What a folder of db/published has in place of a head file.
inline constexpr std::string_view kPublishedHeadFile = "symdb.published";

// An open generation. Cheap to copy, and thread-safe.
struct Generation {
  std::string index_folder;  // Or its address.
  Meta meta;
  std::shared_ptr<const Store> store;
  uint64_t format = kFormatVersion;
  IndexOrigin origin;
};

enum class Reading : uint8_t {
  kAnyAmount,
  kOneLookup,  // Opens sooner, and is slower for many reads. The answers are the same.
};

// NotFound if there is no index yet, FailedPrecondition if `folder` is something else.
StatusOr<Generation> OpenCurrent(const std::string& folder, Reading reading = Reading::kAnyAmount);
StatusOr<Generation> OpenGeneration(const std::string& folder, uint64_t number,
                                    Reading reading = Reading::kAnyAmount);

// Changes whenever a generation is published. Empty if there is no head file.
std::string HeadStamp(const std::string& folder);
// When the last one was, in seconds since 1970.
uint64_t CommitTime(const std::string& folder);

// The right to write an index, which one process has at a time.
class Publisher {
 public:
  // With `create`, makes an absent or empty folder an index. Writes into no other folder.
  static StatusOr<Publisher> Acquire(const std::string& folder, bool create);

  // Makes generation `base` + 1, which lasts until the next sweep unless it is open or published.
  Status Prepare(uint64_t base, Batch& batch, Packing packing = Packing::kForMoreCommits);
  // On failure the index is as it was.
  Status Publish(uint64_t generation);

  // Deletes what interrupted commits left, and the generations that are neither current nor being
  // read.
  void Sweep();

 private:
  std::string folder_;
  File lock_;
};

}  // namespace symdb::db
