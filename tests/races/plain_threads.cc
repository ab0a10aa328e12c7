#include "plain_threads.h"

void tbb::parallel_for(size_t begin, size_t end, const std::function<void(size_t)>& work) {
  const size_t threads = this_task_arena::max_concurrency();
  task_group group;
  for (size_t first = begin; first < begin + threads; ++first) {
    group.run([&, first] {
      for (size_t i = first; i < end; i += threads) work(i);
    });
  }
  group.wait();
}
