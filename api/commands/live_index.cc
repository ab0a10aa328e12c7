#include "api/commands/live_index.h"

#include <algorithm>
#include "api/commands/published.h"

namespace symdb {
namespace {

IndexOrigin OriginOf(const SharedIndexes& published) {
  return published.layers.empty() ? IndexOrigin() : published.layers[0].origin;
}

}  // namespace

void LiveIndex::QuietConsole::Warn(std::string_view line) {
  if (std::ranges::count(said_, line) > 0) return;
  said_.emplace_back(line);
  Console::Warn(line);
}

Status LiveIndex::FollowFolder() {
  const std::string stamp = choice_.folder.empty() ? "" : db::HeadStamp(choice_.folder);
  const bool may_be_absent = !builtin_.layers.empty() || !published_.layers.empty();
  if (stamp == stamp_ && (may_be_absent || (folder_ && !stamp.empty()))) return OkStatus();
  idle_.clear();
  ++changes_;
  if (may_be_absent) {
    ASSIGN_OR_RETURN(folder_, OpenOwnIndex(choice_.folder, db::Reading::kAnyAmount));
  } else {
    ASSIGN_OR_RETURN(folder_, OpenChosenIndex(choice_, console_));
  }
  stamp_ = stamp;
  return OkStatus();
}

Status LiveIndex::FollowAddress() {
  constexpr std::chrono::seconds kPause(1);
  constexpr std::chrono::seconds kPauseWhileOffline(60);
  if (std::chrono::steady_clock::now() < next_request_) return OkStatus();
  SharedIndexes newest;
  if (choice_.kind == IndexChoice::Kind::kUsual) {
    RETURN_IF_ERROR(AddConfiguredIndex(OpenChosenIndex, console_, newest));
  } else {
    ASSIGN_OR_RETURN(newest.layers.emplace_back(), OpenChosenIndex(choice_, console_));
  }
  const bool offline = newest.lacks_published || OriginOf(newest).offline;
  next_request_ = std::chrono::steady_clock::now() + (offline ? kPauseWhileOffline : kPause);
  if (OriginOf(newest) != OriginOf(published_) ||
      newest.lacks_published != published_.lacks_published) {
    idle_.clear();
    ++changes_;
    published_ = std::move(newest);
  }
  return OkStatus();
}

Status LiveIndex::Follow() {
  using enum IndexChoice::Kind;
  if (builtin_.layers.empty()) {
    SharedIndexes builtin;
    if (choice_.kind == kUsual) RETURN_IF_ERROR(AddBuiltinIndex(db::Reading::kAnyAmount, builtin));
    if (choice_.kind == kBuiltin) {
      ASSIGN_OR_RETURN(builtin.layers.emplace_back(), OpenBuiltinIndex());
    }
    builtin_ = std::move(builtin);
  }
  if (choice_.kind == kUsual || choice_.kind == kPublished) RETURN_IF_ERROR(FollowAddress());
  return choice_.kind == kUsual || choice_.kind == kFolder ? FollowFolder() : OkStatus();
}

StatusOr<LiveIndex::Lease> LiveIndex::Acquire() {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(Follow());
  if (idle_.empty()) {
    db::Layers layers;
    if (folder_) layers.push_back(*folder_);
    std::ranges::copy(published_.layers, std::back_inserter(layers));
    std::ranges::copy(builtin_.layers, std::back_inserter(layers));
    idle_.push_back(std::make_unique<Catalog>(layers, published_.lacks_published));
  }
  Lease lease(idle_.back().release(), [this, changes = changes_](Catalog* catalog) {
    std::unique_ptr<Catalog> owned(catalog);
    catalog->reader().SetDeadline(std::nullopt);
    const std::lock_guard inner(mutex_);
    if (changes == changes_) idle_.push_back(std::move(owned));
  });
  idle_.pop_back();
  return lease;
}

}  // namespace symdb
