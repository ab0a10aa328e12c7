#include "api/live_index.h"

namespace symdb {

StatusOr<LiveIndex::Lease> LiveIndex::Acquire() {
  const std::string stamp = db::HeadStamp(folder_);
  const std::lock_guard lock(mutex_);
  if (stamp != stamp_ || stamp.empty()) {
    idle_.clear();
    ASSIGN_OR_RETURN(generation_, db::OpenCurrent(folder_));
    stamp_ = stamp;
  }
  if (idle_.empty()) idle_.push_back(std::make_unique<Catalog>(generation_));
  Lease lease(idle_.back().release(), [this](Catalog* catalog) {
    std::unique_ptr<Catalog> owned(catalog);
    catalog->reader().SetDeadline(std::nullopt);
    const std::lock_guard inner(mutex_);
    if (catalog->reader().generation().store == generation_.store)
      idle_.push_back(std::move(owned));
  });
  idle_.pop_back();
  return lease;
}

}  // namespace symdb
