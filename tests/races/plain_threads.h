// What symdb uses of oneTBB, on std::thread, for builds with ThreadSanitizer.
//
// TSan cannot see how a prebuilt libtbb hands work between threads, and so reports every task.
// Suppressing those reports would hide the real races inside tasks as well.
#pragma once

#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are oneTBB's.
namespace tbb {

namespace this_task_arena {
inline int max_concurrency() { return 4; }
inline void isolate(const std::function<void()>& work) { work(); }
}  // namespace this_task_arena

struct global_control {
  enum parameter : char { max_allowed_parallelism };
  global_control(parameter /*which*/, int /*value*/) {}
};

struct task_arena {
  explicit task_arena(int /*threads*/) {}
  void execute(const std::function<void()>& work) { work(); }
};

class task_group {
 public:
  void run(const std::function<void()>& work) { threads_.emplace_back(work); }
  void wait() { threads_.clear(); }

 private:
  std::vector<std::jthread> threads_;
};

void parallel_for(size_t begin, size_t end, const std::function<void(size_t)>& work);

template <typename Items, typename Work>
void parallel_for_each(Items& items, const Work& work) {
  parallel_for(0, items.size(), [&](size_t i) { work(items[i]); });
}

}  // namespace tbb
// NOLINTEND(readability-identifier-naming)
