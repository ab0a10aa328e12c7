#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "indexer/discover.h"
#include "indexer/package/package_reader.h"

namespace symdb {

// Called with a file's hash: whether to unpack it.
using Wanted = std::function<bool(const std::string& sha256)>;

struct Obtained {
  std::string sha256;
  std::optional<Artifact> artifact;      // Not set if it failed, or was not wanted.
  std::vector<std::string> member_keys;  // See siblings.h.
  std::string refuted_sha256;  // Of a record that this read has shown to be of another file.
};

// Reads one file, from disk or from a server.
using Obtain = std::function<Status(const PackageFile&, ReadMonitor&, const Wanted&, Obtained&)>;

// Reads package files on several threads, the slowest first, and hands the results to one consumer.
class ReadPool {
 public:
  struct Result : Obtained {
    const PackageFile* file = nullptr;
    Status status;
    size_t bytes = 0;  // That it holds in memory.
  };

  // Both functions are called on the pool's threads.
  ReadPool(std::vector<PackageFile> files, int threads, Obtain obtain, Wanted wanted);
  ~ReadPool();

  // Waits up to `patience` for a result.
  std::optional<Result> Pop(std::chrono::milliseconds patience);
  // Whether every result has been popped.
  bool Finished() const;
  // Gives up the reads in progress, which then yield no result, and starts no others.
  void Stop();

  // Packed bytes read so far, and the estimated share of all the work that is done.
  std::pair<uint64_t, double> Progress() const;

 private:
  struct Job {
    PackageFile file;
    double cost = 0;
    ReadMonitor monitor;
    std::atomic<bool> done = false;
  };

  void Work();
  Result Read(Job& job);

  std::vector<Job> jobs_;
  const Obtain obtain_;
  const Wanted wanted_;
  std::atomic<size_t> next_job_ = 0;
  std::atomic<bool> stop_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Result> results_;
  size_t queued_bytes_ = 0;
  bool running_ = true;
  std::thread thread_;
};

}  // namespace symdb
