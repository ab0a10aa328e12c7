// A key's value is put together as RocksDB would do it: going from the newest run to the oldest, id
// lists to be merged are collected until a change sets the key or deletes it.
#include "db/published/published_store.h"

#include <algorithm>

#include "db/id_list.h"
#include "db/published/pieces.h"

namespace symdb::db {
namespace {

constexpr size_t kMostPiecesAhead = 8 * kBundlePieces;

// Walks the changes of one run.
class RunWalker {
 public:
  RunWalker(Pieces& pieces, size_t run) : pieces_(pieces), run_(run) {}

  // Stays within the piece that would hold the key.
  Status SeekWithinPiece(std::string_view key) {
    ASSIGN_OR_RETURN(place_, pieces_.Find(run_, key));
    ASSIGN_OR_RETURN(changes_, pieces_.Read(place_));
    const std::vector<Batch::Change>& all = changes_->all();
    position_ = std::ranges::lower_bound(all, key, {}, &Batch::Change::key) - all.begin();
    pieces_passed_ = 0;
    return OkStatus();
  }

  // From the end of a piece to the start of the next. The longer a walk, the more it reads ahead.
  Status LeavePiece() {
    while (changes_ != nullptr && position_ == changes_->all().size()) {
      changes_ = nullptr;
      ASSIGN_OR_RETURN(const std::optional<PiecePlace> next, pieces_.After(place_));
      if (!next) break;
      place_ = *next;
      RETURN_IF_ERROR(pieces_.ReadAhead(place_, std::min(++pieces_passed_, kMostPiecesAhead)));
      ASSIGN_OR_RETURN(changes_, pieces_.Read(place_));
      position_ = 0;
    }
    return OkStatus();
  }

  // Null at the end of a piece.
  const Batch::Change* change() const {
    return changes_ != nullptr && position_ < changes_->all().size() ? &changes_->all()[position_]
                                                                     : nullptr;
  }
  void Step() { ++position_; }

 private:
  Pieces& pieces_;
  size_t run_;
  PiecePlace place_;
  std::shared_ptr<const Changes> changes_;
  size_t position_ = 0;
  size_t pieces_passed_ = 0;
};

// Steps over every change of `key`. Returns whether they leave a value.
StatusOr<bool> TakeValue(std::span<RunWalker> runs, std::string_view key, std::string& value) {
  std::vector<std::string_view> parts;
  bool settled = false;
  for (RunWalker& run : runs) {
    for (; run.change() != nullptr && run.change()->key == key; run.Step()) {
      const Batch::Change& change = *run.change();
      if (!settled && change.action != Batch::Action::kDelete) parts.push_back(change.value);
      settled = settled || change.action != Batch::Action::kMerge;
    }
  }
  if (parts.size() == 1) value = parts[0];
  if (parts.size() > 1 && !MergeIdLists(parts, value)) return IndexDamaged("a list is malformed");
  return !parts.empty();
}

class MergingWalker : public Cursor::Walker {
 public:
  explicit MergingWalker(Pieces& pieces) : pieces_(pieces) {
    for (size_t run = 0; run < pieces.run_count(); ++run) runs_.emplace_back(pieces, run);
  }

  void Seek(std::string_view key) override {
    valid_ = false;
    status_ = pieces_.Prefetch({{std::string(key)}}, 1);
    for (RunWalker& run : runs_) {
      if (status_.ok()) status_ = run.SeekWithinPiece(key);
    }
    if (status_.ok()) Next();
  }
  void Next() override { status_ = FindNextValue(); }
  bool valid() const override { return valid_; }
  std::string_view key() const override { return key_; }
  std::string_view value() const override { return value_; }
  Status status() const override { return status_; }

 private:
  Status FindNextValue() {
    valid_ = false;
    while (!valid_) {
      const Batch::Change* least = nullptr;
      for (RunWalker& run : runs_) {
        RETURN_IF_ERROR(run.LeavePiece());
        if (run.change() != nullptr && (least == nullptr || run.change()->key < least->key))
          least = run.change();
      }
      if (least == nullptr) break;
      key_ = least->key;
      ASSIGN_OR_RETURN(valid_, TakeValue(runs_, key_, value_));
    }
    return OkStatus();
  }

  Pieces& pieces_;
  std::vector<RunWalker> runs_;
  bool valid_ = false;
  std::string key_;
  std::string value_;
  Status status_;
};

class PublishedStore : public Store {
 public:
  PublishedStore(std::unique_ptr<Hosts> hosts, PublishedHead head)
      : pieces_(std::move(hosts), std::move(head.runs)), run_sizes_(std::move(head.run_sizes)) {}

  StatusOr<bool> Get(std::string_view key, std::string& value) const override {
    RETURN_IF_ERROR(pieces_.Prefetch({{std::string(key)}}, 1));
    std::vector<RunWalker> runs;
    for (size_t run = 0; run < pieces_.run_count(); ++run) {
      if (pieces_.MayHold(run, key))
        RETURN_IF_ERROR(runs.emplace_back(pieces_, run).SeekWithinPiece(key));
    }
    return TakeValue(runs, key, value);
  }

  Cursor NewCursor(bool /*one_name*/) const override {
    return Cursor(std::make_unique<MergingWalker>(pieces_));
  }

  bool is_remote() const override { return true; }
  Status Expect(std::span<const std::string> prefixes, Extent extent) const override {
    return pieces_.Prefetch(prefixes, extent == Extent::kAll ? kMostPiecesAhead : 1);
  }
  void ExpectBulk() const override { pieces_.PreferBundles(); }

  Status VerifyChecksums() const override {
    ExpectBulk();
    return Scan("", [](std::string_view, std::string_view) { return OkStatus(); });
  }
  std::vector<uint64_t> RunSizes() const override { return run_sizes_; }

 private:
  mutable Pieces pieces_;
  std::vector<uint64_t> run_sizes_;
};

}  // namespace

StatusOr<PublishedIndex> OpenPublished(HostOptions options) {
  auto hosts = std::make_unique<Hosts>(std::move(options));
  ASSIGN_OR_RETURN(Hosts::FoundHead found, hosts->FindHead());
  Generation generation{.index_folder = hosts->address(), .format = found.head.index_format};
  generation.origin = {.kind = IndexOrigin::Kind::kPublished,
                       .date = found.head.date,
                       .serial = found.head.serial,
                       .offline = found.offline};
  ASSIGN_OR_RETURN(generation.meta, Decode<Meta>(found.head.meta));
  generation.store =
      std::make_shared<const PublishedStore>(std::move(hosts), std::move(found.head));
  return PublishedIndex{std::move(generation), std::move(found.warnings)};
}

}  // namespace symdb::db
