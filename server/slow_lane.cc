#include "server/slow_lane.h"

#include <algorithm>
#include "core/os/this_process.h"

namespace symdb {

SlowLane::SlowLane() {
  const unsigned count = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  while (workers_.size() < count) workers_.emplace_back([this] { Work(); });
}

void SlowLane::Add(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  if (finished_) {
    lock.unlock();
    return job();
  }
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void SlowLane::Finish() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  changed_.notify_all();
  workers_.clear();
}

void SlowLane::Work() {
  LowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return finished_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
}

}  // namespace symdb
