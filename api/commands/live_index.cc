#include "api/commands/live_index.h"

#include <algorithm>
#include "api/commands/published.h"

namespace symdb {

void LiveIndex::QuietConsole::Warn(std::string_view line) {
  if (std::ranges::count(said_, line) > 0) return;
  said_.emplace_back(line);
  Console::Warn(line);
}

Status LiveIndex::FollowFolder() {
  // The built-in index never changes, but the user's own may come to stand before it.
  const std::string stamp = choice_.folder.empty() ? "" : db::HeadStamp(choice_.folder);
  const bool builtin = generation_.origin.kind == IndexOrigin::Kind::kBuiltin;
  if (stamp == stamp_ && (builtin || !stamp.empty())) return OkStatus();
  idle_.clear();
  ASSIGN_OR_RETURN(generation_, OpenChosenIndex(choice_, console_));
  stamp_ = stamp;
  return OkStatus();
}

Status LiveIndex::FollowAddress() {
  constexpr std::chrono::seconds kPause(1);
  constexpr std::chrono::seconds kPauseWhileOffline(60);
  if (std::chrono::steady_clock::now() < next_request_) return OkStatus();
  ASSIGN_OR_RETURN(db::Generation newest, OpenChosenIndex(choice_, console_));
  next_request_ =
      std::chrono::steady_clock::now() + (newest.origin.offline ? kPauseWhileOffline : kPause);
  if (newest.origin != generation_.origin) {
    idle_.clear();
    generation_ = std::move(newest);
  }
  return OkStatus();
}

StatusOr<LiveIndex::Lease> LiveIndex::Acquire() {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(choice_.kind == IndexChoice::Kind::kPublished ? FollowAddress() : FollowFolder());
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
