#include "db/sorted_file.h"

#include <algorithm>

#include "core/base/bytes.h"

namespace symdb::db {

class SortedFile::BlockWalker : public RunWalker {
 public:
  explicit BlockWalker(SortedFile& file) : file_(file) {}

  Status SeekWithinPart(std::string_view key) override {
    change_ = nullptr;
    later_indexes_ = FromBound(*file_.top_index_, key);
    later_data_ = {};
    if (later_indexes_.empty()) return OkStatus();
    RETURN_IF_ERROR(EnterNextIndex(key));
    if (later_data_.empty()) return OkStatus();
    RETURN_IF_ERROR(EnterNextData());
    while (change_ != nullptr && change_->key < key) change_ = changes_.Next();
    return changes_.status();
  }

  Status LeavePart() override {
    while (change_ == nullptr && !(later_data_.empty() && later_indexes_.empty()))
      RETURN_IF_ERROR(later_data_.empty() ? EnterNextIndex("") : EnterNextData());
    return OkStatus();
  }

  const Batch::Change* change() const override { return change_; }

  Status Step() override {
    change_ = changes_.Next();
    return changes_.status();
  }

 private:
  using Listed = std::span<const ListedBlock>;

  // The listed blocks, from the one that would hold the key.
  static Listed FromBound(const Block& index, std::string_view key) {
    return {std::ranges::lower_bound(index.listed, key, {}, &ListedBlock::bound),
            index.listed.end()};
  }

  Status EnterNextIndex(std::string_view key) {
    ASSIGN_OR_RETURN(index_, file_.Read(later_indexes_.front().place, BlockKind::kIndex));
    later_indexes_ = later_indexes_.subspan(1);
    later_data_ = FromBound(*index_, key);
    return OkStatus();
  }

  Status EnterNextData() {
    ASSIGN_OR_RETURN(data_, file_.Read(later_data_.front().place, BlockKind::kData));
    later_data_ = later_data_.subspan(1);
    changes_ = ChangeReader(data_->entries);
    return Step();
  }

  SortedFile& file_;
  Listed later_indexes_;  // Within the top index.
  std::shared_ptr<const Block> index_;
  Listed later_data_;  // Within `index_`.
  std::shared_ptr<const Block> data_;
  ChangeReader changes_;
  const Batch::Change* change_ = nullptr;
};

StatusOr<std::unique_ptr<SortedFile>> SortedFile::Open(const std::string& path) {
  auto sorted = std::make_unique<SortedFile>();
  sorted->path_ = path;
  ASSIGN_OR_RETURN(sorted->file_, File::Open(path));
  ASSIGN_OR_RETURN(const uint64_t size, sorted->file_.Size());
  sorted->size_ = size;
  ASSIGN_OR_RETURN(
      const std::string footer,
      sorted->file_.ReadAt(size - std::min<uint64_t>(size, kFooterBytes), kFooterBytes));
  ASSIGN_OR_RETURN(const BlockPlace top, ReadFooter(footer, size));
  ASSIGN_OR_RETURN(sorted->top_index_, sorted->Read(top, BlockKind::kIndex));
  return sorted;
}

std::unique_ptr<RunWalker> SortedFile::NewWalker() { return std::make_unique<BlockWalker>(*this); }

StatusOr<std::shared_ptr<const SortedFile::Block>> SortedFile::Read(BlockPlace place,
                                                                    BlockKind kind) {
  constexpr size_t kMostRecentBlocks = 256;
  const std::lock_guard lock(mutex_);
  if (const auto known = recent_.find(place.offset); known != recent_.end()) return known->second;

  ASSIGN_OR_RETURN(const std::string bytes,
                   file_.ReadAt(place.offset, place.size + kBlockChecksumBytes));
  const std::string_view stored = std::string_view(bytes).substr(0, place.size);
  if (bytes.size() != place.size + kBlockChecksumBytes ||
      ChecksumOfBlock(stored) != StructAt<uint32_t>(bytes, place.size))
    return IndexDamaged("the block at ", place.offset, " of ", path_, " fails its checksum");

  const auto block = std::make_shared<Block>();
  ASSIGN_OR_RETURN(block->entries, UnpackBlock(stored));
  if (kind == BlockKind::kIndex) {
    ASSIGN_OR_RETURN(block->listed, ReadIndexBlock(block->entries, size_));
  }
  if (recent_.size() == kMostRecentBlocks) recent_.clear();
  return recent_[place.offset] = block;
}

}  // namespace symdb::db
