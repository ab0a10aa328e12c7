// Runs the destructors of thread_local objects while those objects are still there.
//
// MinGW's GCC keeps such objects in memory that a pthread key owns, and registers their destructors
// under a later key. Keys end in order, so a thread frees the memory first and then runs the
// destructors on it. The linker's --wrap sends the registrations here, to a key that comes first.
#include <pthread.h>

#include <vector>

namespace symdb {
namespace {

struct Destruction {
  void (*destroy)(void*);
  void* object;
};
using Destructions = std::vector<Destruction>;

pthread_key_t destructions_key;

void DestroyThreadsObjects(void* list) {
  auto* destructions = static_cast<Destructions*>(list);
  for (auto one = destructions->rbegin(); one != destructions->rend(); ++one)
    one->destroy(one->object);
  delete destructions;
}

// The priority puts it before every library's initialisers.
[[gnu::constructor(101)]] void TakeFirstKey() {
  pthread_key_create(&destructions_key, DestroyThreadsObjects);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name.
extern "C" int __wrap___cxa_thread_atexit(void (*destroy)(void*), void* object, void* /*library*/) {
  auto* destructions = static_cast<Destructions*>(pthread_getspecific(destructions_key));
  if (destructions == nullptr) {
    destructions = new Destructions;
    pthread_setspecific(destructions_key, destructions);
  }
  destructions->push_back({destroy, object});
  return 0;
}

}  // namespace symdb
