#include "db/merged_runs.h"

#include "db/coding.h"
#include "db/id_list.h"

namespace symdb::db {
namespace {

class ValueOfKey {
 public:
  explicit ValueOfKey(std::string_view key) : key_(key) {}

  // Steps over the changes of the key that the walker stands on.
  Status TakeFrom(RunWalker& run) {
    while (run.change() != nullptr && run.change()->key == key_) {
      const Batch::Change& change = *run.change();
      if (!settled_ && change.action != Batch::Action::kDelete) lists_.push_back(change.value);
      settled_ = settled_ || change.action != Batch::Action::kMerge;
      RETURN_IF_ERROR(run.Step());
    }
    return OkStatus();
  }

  bool settled() const { return settled_; }

  // Returns whether the changes leave a value.
  StatusOr<bool> Finish(std::string& value) const {
    if (lists_.size() == 1) value = lists_[0];
    if (lists_.size() > 1 && !MergeIdLists(lists_, value))
      return IndexDamaged("a list is malformed");
    return !lists_.empty();
  }

 private:
  std::string_view key_;
  std::vector<std::string_view> lists_;
  bool settled_ = false;
};

}  // namespace

StatusOr<bool> GetFromRuns(const RunWalkers& runs, std::string_view key, std::string& value) {
  ValueOfKey found(key);
  for (const std::unique_ptr<RunWalker>& run : runs) {
    RETURN_IF_ERROR(run->SeekWithinPart(key));
    RETURN_IF_ERROR(found.TakeFrom(*run));
    if (found.settled()) break;
  }
  return found.Finish(value);
}

void MergingWalker::Seek(std::string_view key) {
  valid_ = false;
  status_ = BeforeSeek(key);
  for (const std::unique_ptr<RunWalker>& run : runs_) {
    if (status_.ok()) status_ = run->SeekWithinPart(key);
  }
  if (status_.ok()) Next();
}

Status MergingWalker::FindNextValue() {
  valid_ = false;
  while (!valid_) {
    const Batch::Change* least = nullptr;
    for (const std::unique_ptr<RunWalker>& run : runs_) {
      RETURN_IF_ERROR(run->LeavePart());
      if (run->change() != nullptr && (least == nullptr || run->change()->key < least->key))
        least = run->change();
    }
    if (least == nullptr) break;
    key_ = least->key;
    ValueOfKey found(key_);
    for (const std::unique_ptr<RunWalker>& run : runs_) RETURN_IF_ERROR(found.TakeFrom(*run));
    ASSIGN_OR_RETURN(valid_, found.Finish(value_));
  }
  return OkStatus();
}

}  // namespace symdb::db
