// Where the questions wait that take more than a moment, so that they hold up no others.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace symdb {

// Runs jobs in order, on half of the cores and at a low priority. So few run at once that their
// memory is bounded too. Thread-safe.
class SlowLane {
 public:
  SlowLane();
  ~SlowLane() { Finish(); }

  // After Finish it runs the job itself.
  void Add(std::function<void()> job);
  // Waits for the jobs that were added.
  void Finish();

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool finished_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace symdb
