// An index that stays open, for many threads, and follows its writer.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "query/catalog.h"

namespace symdb {

class LiveIndex {
 public:
  explicit LiveIndex(std::string folder) : folder_(std::move(folder)) {}

  // Goes back to the index, with its caches, when it is dropped. It must not outlive the index.
  using Lease = std::unique_ptr<Catalog, std::function<void(Catalog*)>>;

  // Of the newest generation, which the lease keeps to.
  StatusOr<Lease> Acquire();

 private:
  const std::string folder_;
  std::mutex mutex_;
  std::string stamp_;  // Of the head file, when the generation was opened.
  db::Generation generation_;
  std::vector<std::unique_ptr<Catalog>> idle_;
};

}  // namespace symdb
