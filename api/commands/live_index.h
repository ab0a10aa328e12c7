// The chosen indexes, kept open for many threads. Each follows its writer or its publisher.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "api/index_choice.h"
#include "query/catalog.h"

namespace symdb {

class LiveIndex {
 public:
  explicit LiveIndex(IndexChoice choice) : choice_(std::move(choice)) {}

  // Goes back to the index, with its caches, when it is dropped. It must not outlive the index.
  using Lease = std::unique_ptr<Catalog, std::function<void(Catalog*)>>;

  // Of the newest generations, which the lease keeps to.
  StatusOr<Lease> Acquire();

 private:
  // Says each thing once, however often the index is opened.
  class QuietConsole : public Console {
   public:
    void Warn(std::string_view line) override;

   private:
    std::vector<std::string> said_;
  };

  // These need the mutex.
  Status FollowFolder();
  Status FollowAddress();
  Status Follow();

  const IndexChoice choice_;
  std::mutex mutex_;
  QuietConsole console_;
  std::string stamp_;  // Of the head file, when the generation was opened.
  std::chrono::steady_clock::time_point next_request_;
  // The layers, in their order.
  std::optional<db::Generation> folder_;
  SharedIndexes published_;
  SharedIndexes builtin_;
  uint64_t changes_ = 0;  // Of any of them.
  std::vector<std::unique_ptr<Catalog>> idle_;
};

}  // namespace symdb
