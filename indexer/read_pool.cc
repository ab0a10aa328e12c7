#include "indexer/read_pool.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>

#include "core/base/limits.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

// Readers wait while this much is queued.
constexpr size_t kMostQueuedBytes = 160 * limits::kMiB;

// In proportion to the time that a file takes.
double Cost(const PackageFile& file) {
  constexpr double kBzip2Slowdown = 20;
  const std::optional<PackageFileName> name = ParsePackageFileName(file.path);
  return 1 + static_cast<double>(file.size) *
                 (name && name->extension == ".tar.bz2" ? kBzip2Slowdown : 1);
}

}  // namespace

ReadPool::ReadPool(std::vector<PackageFile> files, int threads, Obtain obtain, Wanted wanted)
    : jobs_(files.size()), obtain_(std::move(obtain)), wanted_(std::move(wanted)) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(files.size());
  for (size_t i = 0; i < files.size(); ++i) order.emplace_back(-Cost(files[i]), i);
  std::sort(order.begin(), order.end());
  for (size_t i = 0; i < jobs_.size(); ++i) {
    jobs_[i].file = std::move(files[order[i].second]);
    jobs_[i].cost = -order[i].first;
    jobs_[i].monitor.stop = &stop_;
  }
  thread_ = std::thread([this, threads] {
    const int count = threads > 0 ? threads : tbb::this_task_arena::max_concurrency();
    const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, count);
    // A thread that runs out of packages goes on to help with the members of a wheel.
    tbb::task_arena(count).execute([&] {
      tbb::task_group group;
      for (int i = 0; i < count; ++i) group.run([this] { Work(); });
      group.wait();
    });
    const std::lock_guard lock(mutex_);
    running_ = false;
    changed_.notify_all();
  });
}

ReadPool::~ReadPool() {
  Stop();
  thread_.join();
}

void ReadPool::Stop() {
  const std::lock_guard lock(mutex_);
  stop_ = true;
  changed_.notify_all();
}

ReadPool::Result ReadPool::Read(Job& job) {
  Result result{{}, &job.file};
  result.status = obtain_(job.file, job.monitor, wanted_, result);
  for (const Binary& binary :
       result.artifact ? std::span(result.artifact->contents.binaries) : std::span<Binary>())
    result.bytes += binary.table->memory_bytes();
  return result;
}

void ReadPool::Work() {
  for (size_t i = next_job_++; i < jobs_.size() && !stop_; i = next_job_++) {
    Result result = Read(jobs_[i]);
    if (absl::IsCancelled(result.status)) return;
    jobs_[i].done = true;
    std::unique_lock lock(mutex_);
    queued_bytes_ += result.bytes;
    results_.push_back(std::move(result));
    changed_.notify_all();
    changed_.wait(lock, [this] { return queued_bytes_ <= kMostQueuedBytes || stop_; });
  }
}

std::optional<ReadPool::Result> ReadPool::Pop(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return !results_.empty() || !running_; });
  if (results_.empty()) return std::nullopt;
  Result result = std::move(results_.front());
  results_.pop_front();
  queued_bytes_ -= result.bytes;
  changed_.notify_all();
  return result;
}

bool ReadPool::Finished() const {
  const std::lock_guard lock(mutex_);
  return !running_ && results_.empty();
}

std::pair<uint64_t, double> ReadPool::Progress() const {
  uint64_t bytes = 0;
  double done = 0;
  double all = 0;
  for (const Job& job : jobs_) {
    // An index of wheels need not say how large they are.
    const uint64_t size = job.file.size;
    const uint64_t read = size == 0 ? job.monitor.packed_bytes.load()
                                    : std::min<uint64_t>(job.monitor.packed_bytes, size);
    bytes += job.done ? std::max(size, read) : read;
    if (job.done || size > 0)
      done +=
          job.done ? job.cost : job.cost * static_cast<double>(read) / static_cast<double>(size);
    all += job.cost;
  }
  return {bytes, all > 0 ? done / all : 1};
}

}  // namespace symdb
