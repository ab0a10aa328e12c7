// The entry to the package readers: one file to one Artifact, without unpacking anything to disk.
#pragma once

#include <atomic>
#include <string>

#include <functional>
#include <map>
#include "core/base/status.h"
#include "core/records/artifact.h"

namespace symdb {

// Lets another thread watch a read and stop it.
struct ReadMonitor {
  std::atomic<uint64_t> packed_bytes{0};  // Consumed so far.
  const std::atomic<bool>* stop = nullptr;

  // Counts `bytes`, and fails with Cancelled once `stop` is set.
  Status Advance(uint64_t bytes) {
    packed_bytes.fetch_add(bytes, std::memory_order_relaxed);
    if (stop != nullptr && stop->load()) return absl::CancelledError("interrupted");
    return OkStatus();
  }
};

// Asks for a wheel's large libraries to be read only at their ends.
struct Skimming {
  // Members below this are read whole.
  static constexpr uint64_t kLeastPackedBytes = uint64_t{1} << 20;

  // For a file on a server: brings just this range to hand.
  std::function<Status(uint64_t begin, uint64_t end)> fetch;
  // The records of the members that need not be read at all, by their positions in the directory.
  std::map<uint64_t, std::vector<Binary>> known;
  std::atomic<bool> skipped_some = false;
};

// What a wheel says of itself, whatever its file is called.
struct WheelRecords {
  std::string metadata;
  std::string wheel;
};

struct PackageInput {
  std::string path;
  std::string name;  // The file's own, if `path` is that of a copy.
  uint64_t size;
  ReadMonitor& monitor;
  // For a zip of which parts may be missing: called before each read. False if they cannot be had.
  std::function<bool(uint64_t begin, uint64_t end)> ensure;
  Skimming* skimming = nullptr;
  WheelRecords* records = nullptr;  // If it is set, it gets those of a wheel.
  bool reads_python_code = false;   // For Artifact::calls.
};

// The raw hash of a file. InvalidArgument if OpenSSL has no such algorithm.
StatusOr<std::string> HashFile(const std::string& path, ReadMonitor& monitor,
                               const std::string& algorithm = "sha256");

// Reads a wheel, a .conda or a .tar.bz2, told apart by content. `sha256` comes from HashFile. Uses
// the idle threads of the caller's oneTBB arena. InvalidArgument means a sound archive of something
// else; any other error means a damaged package.
StatusOr<Artifact> ReadPackage(const std::string& path, std::string sha256, ReadMonitor& monitor,
                               bool skim = false);

StatusOr<Artifact> ReadPackage(const PackageInput& input, std::string sha256);

// A package's Python code is read too. A library becomes an artifact of one binary, without a name.
StatusOr<Artifact> ReadPackageOrLibrary(const std::string& path);

}  // namespace symdb
