#include "db/published/published_store.h"

#include <algorithm>

#include "db/merged_runs.h"
#include "db/published/pieces.h"

namespace symdb::db {
namespace {

constexpr size_t kMostPiecesAhead = 8 * kBundlePieces;

class PieceWalker : public RunWalker {
 public:
  PieceWalker(Pieces& pieces, size_t run) : pieces_(pieces), run_(run) {}

  Status SeekWithinPart(std::string_view key) override {
    ASSIGN_OR_RETURN(place_, pieces_.Find(run_, key));
    ASSIGN_OR_RETURN(changes_, pieces_.Read(place_));
    const std::vector<Batch::Change>& all = changes_->all();
    position_ = std::ranges::lower_bound(all, key, {}, &Batch::Change::key) - all.begin();
    pieces_passed_ = 0;
    return OkStatus();
  }

  // The longer a walk, the more it reads ahead.
  Status LeavePart() override {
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

  const Batch::Change* change() const override {
    return changes_ != nullptr && position_ < changes_->all().size() ? &changes_->all()[position_]
                                                                     : nullptr;
  }

  Status Step() override {
    ++position_;
    return OkStatus();
  }

 private:
  Pieces& pieces_;
  size_t run_;
  PiecePlace place_;
  std::shared_ptr<const Changes> changes_;
  size_t position_ = 0;
  size_t pieces_passed_ = 0;
};

// Asks for the pieces of all runs at once.
class PrefetchingWalker : public MergingWalker {
 public:
  PrefetchingWalker(Pieces& pieces, RunWalkers runs)
      : MergingWalker(std::move(runs)), pieces_(pieces) {}

 private:
  Status BeforeSeek(std::string_view key) override {
    return pieces_.Prefetch({{std::string(key)}}, 1);
  }

  Pieces& pieces_;
};

class PublishedStore : public Store {
 public:
  PublishedStore(std::unique_ptr<Hosts> hosts, PublishedHead head)
      : pieces_(std::move(hosts), std::move(head.runs)), run_sizes_(std::move(head.run_sizes)) {}

  StatusOr<bool> Get(std::string_view key, std::string& value) const override {
    RETURN_IF_ERROR(pieces_.Prefetch({{std::string(key)}}, 1));
    RunWalkers runs;
    for (size_t run = 0; run < pieces_.run_count(); ++run) {
      if (pieces_.MayHold(run, key)) runs.push_back(std::make_unique<PieceWalker>(pieces_, run));
    }
    return GetFromRuns(runs, key, value);
  }

  Cursor NewCursor() const override {
    RunWalkers runs;
    for (size_t run = 0; run < pieces_.run_count(); ++run)
      runs.push_back(std::make_unique<PieceWalker>(pieces_, run));
    return Cursor(std::make_unique<PrefetchingWalker>(pieces_, std::move(runs)));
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
